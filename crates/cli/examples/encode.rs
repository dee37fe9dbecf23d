//! litlabel's side of `bench/embedding.py`: `encode MODEL ARTICLES COUNT PRECISION DEVICE`.
//!
//! It prints the file's first sentences and their vectors as JSON. Then, for each line of input, it
//! embeds them again, without the cache, and prints the seconds.

use std::time::Instant;

use anyhow::Context;
use litlabel_core::{Document, Encoder, Silent, is_informative};
use litlabel_encoder::{BertEncoder, Device, ModelOptions};
use litlabel_engine::Hub;
use litlabel_ingest::{ArticleOptions, import_articles};
use litlabel_store::{Corpus, Workspace};

#[path = "../src/process.rs"]
mod process;

fn main() -> anyhow::Result<()> {
    process::prepare(None);
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [name, articles, count, precision, device] = arguments.as_slice() else {
        anyhow::bail!("usage: encode MODEL ARTICLES COUNT PRECISION DEVICE")
    };
    let folder = tempfile::tempdir()?;
    let workspace = Workspace::create(folder.path())?;
    import_articles(
        &workspace,
        "bench",
        &[articles.into()],
        &ArticleOptions::default(),
        &Silent,
    )?;
    let corpus = Corpus::open(&workspace, "bench")?;
    let documents = corpus.documents(corpus.parts().first().context("the file has no article")?)?;
    let sentences = documents
        .iter()
        .flat_map(Document::sentences)
        .map(|(_, text)| text);
    let sentences: Vec<_> = sentences
        .filter(|text| is_informative(text))
        .take(count.parse()?)
        .collect();

    let (precision, device) = (
        precision.parse().map_err(anyhow::Error::msg)?,
        Device::open(device).map_err(anyhow::Error::msg)?,
    );
    let options = ModelOptions {
        precision,
        device,
        ..ModelOptions::default()
    };
    let model = BertEncoder::open(
        name,
        &Hub::from_variables(|name| std::env::var(name).ok()).model_folder(name, &Silent)?,
        &options,
    )?;
    let tokens = sentences
        .iter()
        .map(|text| model.token_ids(text).map(|ids| ids.len()))
        .collect::<Result<Vec<_>, _>>()?;
    let vectors = model.encode(&sentences, &litlabel_core::Silent)?.values;
    println!(
        "{}",
        serde_json::json!({"sentences": sentences, "tokens": tokens, "vectors": vectors})
    );
    for _ in std::io::stdin().lines() {
        let start = Instant::now();
        std::hint::black_box(model.encode(&sentences, &litlabel_core::Silent)?);
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
