//! `litlabel duplicates`: overrule the merging of records.

use litlabel_engine::{DEFAULT_NAME, DocId, MergeChange, MergeSpec};

use crate::{context::Context, options::name, show::imports};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel sql merges && litlabel duplicates split 31452104
  litlabel sql doubtful-pairs && litlabel duplicates join 31452104 10.1000/xyz123

Your decisions hold through later imports, and no imported record is ever changed.")]
pub struct Duplicates {
    #[command(subcommand)]
    change: Change,

    /// The corpus
    #[arg(long, global = true, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Undo a merge: each record becomes an article again
    #[command(after_help = "Examples:\n  litlabel duplicates split 31452104")]
    Split {
        #[arg(value_name = "DOC_ID", required = true)]
        ids: Vec<String>,
    },
    /// Merge these articles into one
    #[command(after_help = "Examples:\n  litlabel duplicates join 31452104 10.1000/xyz123")]
    Join {
        #[arg(value_name = "DOC_ID", required = true, num_args = 2..)]
        ids: Vec<String>,
    },
    /// Say that these articles are different works, so that they are no longer doubtful
    #[command(after_help = "Examples:\n  litlabel duplicates apart 31452104 10.1000/xyz123")]
    Apart {
        #[arg(value_name = "DOC_ID", required = true, num_args = 2..)]
        ids: Vec<String>,
    },
    /// Merge only what you have joined
    #[command(after_help = "Examples:\n  litlabel duplicates off")]
    Off,
    /// Merge by the rules again
    #[command(after_help = "Examples:\n  litlabel duplicates on")]
    On,
}

impl Duplicates {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let doc_ids = |ids: Vec<String>| ids.into_iter().map(DocId::from).collect();
        let change = match self.change {
            Change::Split { ids } => MergeChange::Split(doc_ids(ids)),
            Change::Join { ids } => MergeChange::Join(doc_ids(ids)),
            Change::Apart { ids } => MergeChange::KeepApart(doc_ids(ids)),
            Change::Off => MergeChange::TurnOff,
            Change::On => MergeChange::TurnOn,
        };
        let spec = MergeSpec {
            corpus: self.corpus,
            change,
        };
        let console = &context.console;
        let report = context.project.change_merges(&spec, console)?;
        console.record_report(&report);
        console.record_published(&report.published);
        for line in imports::corpus(&report) {
            console.say(line);
        }
        Ok(())
    }
}
