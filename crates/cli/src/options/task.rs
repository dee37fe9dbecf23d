//! The option that makes a command one task of a job array.

use litlabel_engine::Task;

#[derive(clap::Args)]
pub struct ClusterOptions {
    /// Do only the I-th of N shares, beside the other tasks of a job array. 0/N prepares for them, and the
    /// command without this option gathers their work
    #[arg(long, value_name = "I/N", help_heading = "Cluster options")]
    pub task: Option<Task>,
}
