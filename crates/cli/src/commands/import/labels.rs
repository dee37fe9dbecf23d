//! `litlabel import labels`.

use std::path::PathBuf;

use litlabel_engine::{DEFAULT_NAME, ImportLabelsSpec, LabelColumns};

use super::files::FileOptions;
use crate::{context::Context, options::name, show::imports};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel import labels topics.csv && litlabel backfill --labels
  litlabel import labels thesaurus.ttl --name thesaurus
  litlabel import labels terms.tsv --name outcomes --name-column Outcome --list-separator ,")]
pub struct Labels {
    #[command(flatten)]
    pub files: FileOptions,

    /// The vocabulary's name; an earlier one of that name is replaced
    #[arg(long, default_value = DEFAULT_NAME, value_parser = name)]
    name: String,

    /// The labels' names [default: name, label or term]
    #[arg(long, value_name = "COLUMN")]
    name_column: Option<String>,

    /// [default: id or code]
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,

    /// [default: synonyms or terms]
    #[arg(long, value_name = "COLUMN")]
    synonyms_column: Option<String>,

    /// [default: definition, description or scope note]
    #[arg(long, value_name = "COLUMN")]
    definition_column: Option<String>,

    /// The names or ids of broader terms [default: broader or parent]
    #[arg(long, value_name = "COLUMN")]
    broader_column: Option<String>,

    /// What separates a list's items within a cell [default: ; or | or a line break]
    #[arg(long, value_name = "CHARACTER")]
    list_separator: Option<char>,
}

impl Labels {
    pub fn run(self, context: &Context, files: Vec<PathBuf>) -> anyhow::Result<()> {
        let spec = ImportLabelsSpec {
            files,
            vocabulary: self.name,
            encoding: self.files.encoding,
            columns: LabelColumns {
                name: self.name_column,
                id: self.id_column,
                synonyms: self.synonyms_column,
                definition: self.definition_column,
                broader: self.broader_column,
                list_separator: self.list_separator,
            },
        };
        let console = &context.console;
        let report = context.project.import_labels(&spec, console)?;
        console.record_report(&report);
        console.record_published(&report.published);
        console.say(imports::labels(&report));
        Ok(())
    }
}
