//! `litlabel import labels`.

use std::path::PathBuf;

use litlabel_ingest::{LabelColumns, import_labels};
use litlabel_store::Workspace;

use super::Files;
use crate::{
    commands::{DEFAULT_NAME, name},
    context::Context,
    output::counted,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel import labels topics.csv && litlabel backfill --labels
  litlabel import labels terms.tsv --name outcomes --name-column Outcome --list-separator ,")]
pub struct Labels {
    #[command(flatten)]
    pub(super) files: Files,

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
    pub(super) fn run(
        self,
        context: &Context,
        workspace: &Workspace,
        paths: &[PathBuf],
    ) -> anyhow::Result<()> {
        let columns = LabelColumns {
            name: self.name_column,
            id: self.id_column,
            synonyms: self.synonyms_column,
            definition: self.definition_column,
            broader: self.broader_column,
            list_separator: self.list_separator,
        };
        let outcome = import_labels(
            workspace,
            &self.name,
            paths,
            (&columns, self.files.encoding),
            &context.progress,
        )?;
        let labels = counted(outcome.artifact.counts().get("labels"), "label");
        context.say(format_args!(
            "Labels `{}`: {labels}{}",
            self.name,
            context.outcome(&outcome)
        ));
        Ok(())
    }
}
