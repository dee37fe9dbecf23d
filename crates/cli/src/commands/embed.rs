//! `litlabel embed`.

use litlabel_core::{Progress, Release, Unit};
use litlabel_store::{Corpus, Embeddings};

use super::{DEFAULT_NAME, name, targets::Targets};
use crate::{
    context::Context,
    model::{ModelArguments, report_embedding},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel embed
  litlabel embed --candidates 2019
  litlabel embed --corpus cardiology --model google-bert/bert-base-cased --pooling cls

`backfill` embeds its own candidates, so it does not need this command.")]
pub struct Embed {
    /// The articles to embed
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// Only the candidates of this release's new descriptors
    #[arg(long, value_name = "YEAR")]
    candidates: Option<Release>,

    #[command(flatten)]
    model: ModelArguments,
}

impl Embed {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let workspace = context.edit()?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let candidates =
            self.candidates.map(|release| Targets::release(release).candidates(context, &workspace, &corpus));
        let candidates = candidates.transpose()?.map(|(_, candidates)| candidates);
        let model = self.model.open(context)?;
        let mut embeddings = Embeddings::new(&workspace, &self.corpus, &model);
        let total = candidates.as_ref().map_or(corpus.live(), |candidates| candidates.counts().get("articles"));
        context.progress.start("Embedding", total, Unit::Items("articles"));
        for part in corpus.parts() {
            let documents = match &candidates {
                Some(candidates) => {
                    corpus.candidates(part, candidates)?.into_iter().map(|(document, _)| document).collect()
                }
                None => corpus.documents(part)?,
            };
            embeddings.embed(part, &documents, &context.progress)?;
        }
        report_embedding(context, embeddings.counts());
        Ok(())
    }
}
