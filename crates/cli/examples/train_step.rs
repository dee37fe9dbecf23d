//! litlabel's side of `bench/training.py`: `train_step MODEL BATCH TOKENS LABELS`.
//!
//! For each line of input it takes one step of the paper's settings, and prints the seconds.

use std::time::Instant;

use anyhow::Context;
use litlabel_core::Silent;
use litlabel_encoder::{BertEncoder, ModelOptions};
use litlabel_fetch::Hub;
use litlabel_litmc::{Method, Preset, Settings, Stepper};

#[path = "../src/process.rs"]
mod process;

fn main() -> anyhow::Result<()> {
    process::prepare(None)?;
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [name, batch, tokens, labels] = arguments.as_slice() else {
        anyhow::bail!("usage: train_step MODEL BATCH TOKENS LABELS")
    };
    let (batch, tokens, labels): (u32, u32, usize) =
        (batch.parse()?, tokens.parse()?, labels.parse()?);
    let model = BertEncoder::open(
        name,
        &Hub::default().model_folder(name, &Silent)?,
        &ModelOptions::default(),
    )?;
    let mut stepper =
        Stepper::linear(&model, Settings::new(Method::Linear, Preset::Paper), labels)?;
    let gold: Vec<_> = (0..labels).map(|label| label % 3 == 0).collect();
    let articles: Vec<_> = (0..batch)
        .map(|row| {
            (
                (0..tokens)
                    .map(|place| 1000 + (row * tokens + place) % 20_000)
                    .collect(),
                &gold[..],
            )
        })
        .collect();
    for (number, _) in std::io::stdin().lines().enumerate() {
        let start = Instant::now();
        stepper
            .step(&articles, number, usize::MAX)?
            .context("the loss is not finite")?;
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
