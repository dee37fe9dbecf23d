//! `litlabel embed`.

use litlabel_core::{Progress, Release, Unit};
use litlabel_store::{Corpus, Embeddings, Pairs};

use super::{
    DEFAULT_NAME, name,
    targets::{Period, Targets},
};
use crate::{
    context::Context,
    model::{ModelArguments, report_embedding},
    task::TaskArgument,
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
    #[command(flatten)]
    share: TaskArgument,
}

impl Embed {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let workspace = self.share.edit(context)?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let candidates = self.candidates.map(|release| {
            let sought = Targets::release(release).labels(context, &workspace)?;
            let links = sought.links(context, &workspace, &corpus)?;
            sought.candidates(context, &workspace, &corpus, links.as_ref(), Period::Any)
        });
        let candidates = candidates.transpose()?;
        let model = self.model.open(context)?;
        let mut embeddings = Embeddings::new(&workspace, &model);
        context.progress.start(
            "Embedding",
            candidates
                .as_ref()
                .map_or(corpus.live(), Pairs::article_count),
            Unit::Items("articles"),
        );
        for (index, part) in corpus
            .parts()
            .iter()
            .enumerate()
            .filter(|(index, _)| workspace.makes(*index))
        {
            let documents = match &candidates {
                Some(candidates) => candidates.articles(index)?.0,
                None => corpus.documents(part)?,
            };
            embeddings.embed(part, &documents, &context.progress)?;
        }
        report_embedding(context, embeddings.counts());
        Ok(())
    }
}
