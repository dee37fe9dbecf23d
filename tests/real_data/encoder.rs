use litlabel_core::Encoder;
use litlabel_encoder::{BertEncoder, ModelOptions, Pooling};
use serde_json::Value;

use super::data;
use crate::harness::download;

fn assert_agrees(oracle: &str, column: &str, pooling: Option<Pooling>) {
    let oracle: Value = std::fs::read_to_string(data().join("oracles").join(oracle))
        .unwrap()
        .parse()
        .unwrap();
    let name = oracle["model"].as_str().unwrap();
    let model = BertEncoder::open(
        name,
        &download(name),
        &ModelOptions {
            pooling,
            ..ModelOptions::default()
        },
    )
    .unwrap();
    let items = oracle["items"].as_array().unwrap();
    let texts: Vec<_> = items
        .iter()
        .map(|item| item["text"].as_str().unwrap())
        .collect();
    let vectors = model.encode(&texts, &litlabel_core::Silent).unwrap().values;
    let mut largest = 0.0_f32;
    for ((item, text), vector) in items.iter().zip(&texts).zip(vectors.chunks(model.width())) {
        assert_eq!(
            Value::from(model.token_ids(text).unwrap()),
            item["token_ids"],
            "{text}"
        );
        let expected: Vec<f32> = serde_json::from_value(item[column].clone()).unwrap();
        assert_eq!(expected.len(), vector.len());
        largest = expected
            .iter()
            .zip(vector)
            .map(|(a, b)| (a - b).abs())
            .max_by(f32::total_cmp)
            .unwrap()
            .max(largest);
        assert!(
            largest < 1e-4 && vector.iter().all(|value| value.is_finite()),
            "{text}: {largest}"
        );
    }
    println!(
        "{name} {column}: {} texts, largest difference {largest:e}",
        texts.len()
    );
}

#[test]
#[ignore = "needs real data"]
fn minilm_agrees_with_sentence_transformers() {
    assert_agrees("minilm_oracle.json", "embedding", None);
}

#[test]
#[ignore = "needs real data"]
fn bert_base_agrees_with_transformers() {
    assert_agrees("bert_cased_oracle.json", "mean", None);
    assert_agrees("bert_cased_oracle.json", "cls", Some(Pooling::Cls));
}
