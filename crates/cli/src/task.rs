//! The option that makes a command one task of a job array.

use litlabel_store::{StoreError, Task, Workspace};

use crate::context::Context;

#[derive(clap::Args)]
pub struct TaskArgument {
    /// Do only the I-th of N shares, beside the other tasks of a job array. 0/N prepares for them, and the
    /// command without this option gathers their work
    #[arg(long, value_name = "I/N", help_heading = "Cluster options")]
    pub task: Option<Task>,
}

impl TaskArgument {
    /// The workspace, for writing.
    pub fn edit(&self, context: &Context) -> Result<Workspace, StoreError> {
        self.task.map_or_else(
            || context.edit(),
            |task| Workspace::edit_as(context.root(), task),
        )
    }
}
