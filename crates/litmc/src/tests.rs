use std::{
    collections::{BTreeSet, HashMap},
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::atomic::{AtomicI64, Ordering},
    time::Duration,
};

use candle_core::{Device, Tensor};
use litlabel_core::{Progress, Silent, Unit};
use litlabel_encoder::{
    BertEncoder, ModelOptions,
    training::{Backbone, Parameters, update},
};
use litlabel_store::Workspace;

use crate::{data::Example, heads::Head, model::Scorer, *};

const WORDS: [&str; 6] = ["moss", "fern", "peat", "grows", "on", "stone"];

/// The values that `bench/training_reference.py` gives a tensor too.
fn formula(name: &str, count: usize) -> Vec<f32> {
    let (phase, centre) = (
        name.bytes().map(f64::from).sum::<f64>(),
        f64::from(name.ends_with("LayerNorm.weight")),
    );
    (0..count)
        .map(|place| (centre + 0.3 * (phase + 0.7 * (place * place) as f64).sin()) as f32)
        .collect()
}

/// A two-layer BERT of width 16.
fn tiny() -> (tempfile::TempDir, BertEncoder) {
    let folder = tempfile::tempdir().unwrap();
    let config = r#"{"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 12}"#;
    fs::write(folder.path().join("config.json"), config).unwrap();
    fs::write(
        folder.path().join("vocab.txt"),
        format!("[PAD]\n[UNK]\n[CLS]\n[SEP]\n{}\n", WORDS.join("\n")),
    )
    .unwrap();
    let mut shapes = Vec::from_iter([("word", 10), ("position", 12), ("token_type", 2)].map(
        |(table, rows)| {
            (
                format!("embeddings.{table}_embeddings.weight"),
                vec![rows, 16],
            )
        },
    ));
    let mut layer = |name: String, shape: &[usize]| {
        shapes.extend([
            (format!("{name}.weight"), shape.into()),
            (format!("{name}.bias"), shape[..1].into()),
        ])
    };
    layer("embeddings.LayerNorm".into(), &[16]);
    for number in 0..2 {
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        ["self.query", "self.key", "self.value", "output.dense"]
            .iter()
            .for_each(|part| layer(name(&format!("attention.{part}")), &[16, 16]));
        ["attention.output.LayerNorm", "output.LayerNorm"]
            .iter()
            .for_each(|part| layer(name(part), &[16]));
        layer(name("intermediate.dense"), &[24, 16]);
        layer(name("output.dense"), &[16, 24]);
    }
    let tensor = |(name, shape): (String, Vec<usize>)| {
        (
            name.clone(),
            Tensor::from_vec(formula(&name, shape.iter().product()), shape, &Device::Cpu).unwrap(),
        )
    };
    candle_core::safetensors::save(
        &shapes.into_iter().map(tensor).collect::<HashMap<_, _>>(),
        folder.path().join("model.safetensors"),
    )
    .unwrap();
    let encoder = BertEncoder::open("tiny", folder.path(), &ModelOptions::default()).unwrap();
    (folder, encoder)
}

fn settings(method: Method, more: &[&str]) -> Settings {
    let mut settings = Settings::new(method, Preset::Cpu);
    let small = [
        "mlp=12,8",
        "attention_heads=4",
        "learning_rate=0.01",
        "head_learning_rate=0.01",
        "label_learning_rate=0.003",
        "rnn_units=8",
    ];
    small
        .iter()
        .chain(more)
        .for_each(|assignment| settings.set(assignment).unwrap());
    settings
}

/// Each of the first three words is a label.
fn data() -> Data {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut example = |text_hash| {
        let words: Vec<_> = (0..rng.usize(1..7))
            .map(|_| WORDS[rng.usize(..6)])
            .collect();
        Example {
            text: words.join(" "),
            text_hash,
            gold: WORDS[..3]
                .iter()
                .map(|label| words.contains(label))
                .collect(),
        }
    };
    let [train, dev] = [0..160, 160..200].map(|hashes| hashes.map(&mut example).collect());
    Data {
        labels: WORDS[..3].iter().map(|label| label.to_string()).collect(),
        train,
        dev,
        warnings: Vec::new(),
    }
}

fn articles() -> [(Vec<u32>, &'static [bool]); 3] {
    [
        (vec![2, 4, 7, 8, 9, 3], &[true, false, false]),
        (vec![2, 5, 6, 3], &[false, true, true]),
        (vec![2, 4, 5, 7, 3], &[true, true, false]),
    ]
}

fn litmc<'a>(encoder: &'a BertEncoder, more: &[&str]) -> Stepper<'a> {
    Stepper::new(
        encoder,
        Head {
            method: Method::Litmc,
            settings: settings(Method::Litmc, more),
            labels: 3,
            pairs: vec![(0, 1)],
            most_labels: 2,
        },
        &[0.3; 3],
    )
    .unwrap()
}

/// The names of the tensors that one step changes.
fn changed_by_a_step(stepper: &mut Stepper<'_>) -> BTreeSet<String> {
    let values = |parameters: &Parameters| {
        Vec::from_iter(
            parameters
                .0
                .values()
                .map(|tensor| tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap()),
        )
    };
    let before = values(&stepper.parameters);
    stepper.step(&articles(), 0, 1).unwrap().unwrap();
    let pairs = stepper
        .parameters
        .0
        .keys()
        .zip(before.into_iter().zip(values(&stepper.parameters)));
    pairs
        .filter(|(_, (before, after))| before != after)
        .map(|(name, _)| name.clone())
        .collect()
}

#[test]
fn one_step_changes_every_backbone_layer_and_every_module() {
    let (_folder, encoder) = tiny();
    for ablation in ["label_module=true", "label_module=false"] {
        let mut stepper = litmc(
            &encoder,
            &["weight_decay=0", "train_word_embeddings=true", ablation],
        );
        let changed = changed_by_a_step(&mut stepper);
        // A key's bias shifts all of a row's scores alike, so it has no gradient beyond rounding.
        let unchanged: Vec<_> = stepper
            .parameters
            .0
            .keys()
            .filter(|name| !changed.contains(*name) && !name.ends_with("key.bias"))
            .collect();
        assert!(
            unchanged.is_empty()
                && changed.iter().filter(|name| Backbone::owns(name)).count() >= 35,
            "{unchanged:?}"
        );
    }
}

#[test]
fn per_label_fine_tuning_changes_only_that_labels_module() {
    let (_folder, encoder) = tiny();
    let mut stepper = litmc(&encoder, &[]);
    stepper.train_only(vec![1]);
    let changed = changed_by_a_step(&mut stepper);
    assert!(
        changed.iter().all(|name| name.starts_with("label.1."))
            && changed.contains("label.1.attention.query.weight"),
        "{changed:?}"
    );
}

#[test]
fn neither_the_rest_of_a_batch_nor_pooling_first_changes_an_output() {
    let (_folder, encoder) = tiny();
    let mut stepper = litmc(&encoder, &["dropout=0", "pair_weight=0"]);
    stepper.step(&articles(), 0, 2).unwrap();
    // In a batch of six, each shares its piece with texts of other lengths.
    let together = stepper.judge(&[articles(), articles()].concat()).unwrap();
    for (article, verdict) in articles().into_iter().zip(&together) {
        assert_eq!(stepper.judge(&[article]).unwrap()[0].scores, verdict.scores);
    }
    // Training makes every token's attention for the paired labels, and judging does not.
    let judged = together
        .iter()
        .flat_map(|verdict| &verdict.losses)
        .sum::<f32>()
        / 18.0;
    assert!((stepper.step(&articles(), 1, 2).unwrap().unwrap() - judged).abs() < 1e-5);
}

#[test]
fn pairs_are_those_above_the_share_of_the_rarer_label() {
    let rows = ["AB", "AB", "A", "AC", "AC", "AC", "B", "B", "BC", "C"];
    let example = |row: &&str| Example {
        text: String::new(),
        text_hash: 0,
        gold: "ABC".chars().map(|label| row.contains(label)).collect(),
    };
    let data = Data {
        train: rows.iter().map(example).collect(),
        ..data()
    };
    // A has 6, B and C 5 each. A and B share 2, which is 0.4 and not above it; A and C 3; B and C 1.
    assert_eq!(data.frequent_pairs(0.4), [(0, 2)]);
    assert_eq!(data.frequent_pairs(0.39), [(0, 1), (0, 2)]);
}

#[test]
fn three_steps_lose_what_they_do_in_pytorch() {
    let (_folder, encoder) = tiny();
    let more = [
        "dropout=0",
        "warmup=0",
        "decay=false",
        "weight_decay=0.1",
        "clip=0.5",
        "train_word_embeddings=true",
        "head_learning_rate=0.03",
    ];
    let mut stepper = Stepper::linear(&encoder, settings(Method::Linear, &more), 3).unwrap();
    for name in ["classifier.weight", "classifier.bias"] {
        update(stepper.parameters.get(name).unwrap(), |values| {
            values.copy_from_slice(&formula(name, values.len()))
        })
        .unwrap();
    }
    // From `bench/training_reference.py`.
    for (number, expected) in [0.788491, 0.626495, 0.547568].into_iter().enumerate() {
        let loss = stepper.step(&articles(), number, 3).unwrap().unwrap();
        assert!((loss - expected).abs() < 1e-5, "step {number}: {loss}");
    }
}

fn trained(
    encoder: &BertEncoder,
    method: Method,
    more: &[&str],
    workspace: &Workspace,
    progress: &dyn Progress,
) -> Result<Model, TrainError> {
    let backbone = (method != Method::Tfidf).then_some((encoder, None));
    let checkpoint_interval = Duration::from_secs(if more.contains(&"seed=7") { 0 } else { 1000 });
    train(
        workspace,
        &data(),
        &Recipe {
            method,
            settings: settings(method, more),
            backbone,
            thresholds: Thresholds::Dev,
            checkpoint_interval,
        },
        progress,
    )
}

fn workspace() -> (tempfile::TempDir, Workspace) {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::create(folder.path()).unwrap();
    (folder, workspace)
}

#[test]
fn every_method_learns_and_an_ensemble_is_the_mean_of_its_models() {
    let ((_folder, encoder), (_root, workspace)) = (tiny(), workspace());
    let methods = [
        Method::Litmc,
        Method::Linear,
        Method::Binary,
        Method::Mlnet,
        Method::Tfidf,
    ];
    let models = methods.map(|method| {
        trained(
            &encoder,
            method,
            &["epochs=15", "patience=15"],
            &workspace,
            &Silent,
        )
        .unwrap()
    });
    for card in models.iter().map(Model::card) {
        assert!(
            card.dev["macro_f1"] > 0.8,
            "{}: {}",
            card.method,
            card.dev["macro_f1"]
        );
    }
    let score = |model: &Model| {
        Scorer::load(3, &model.members(), &Default::default())
            .unwrap()
            .score(&["peat on stone"])
            .unwrap()
            .0[0][2]
    };
    let ensemble = combine(
        &workspace,
        &data(),
        &models,
        (Thresholds::Fixed(0.5), &Default::default()),
        &Silent,
    )
    .unwrap();
    assert!((score(&ensemble) - models.iter().map(score).sum::<f32>() / 5.0).abs() < 1e-6);
}

/// Panics after so many steps.
struct Kill(AtomicI64);

impl Progress for Kill {
    fn start(&self, _: &str, _: u64, _: Unit) {}

    fn advance(&self, _: u64) {
        if self.0.fetch_sub(1, Ordering::Relaxed) == 1 {
            std::panic::resume_unwind(Box::new(()));
        }
    }
}

#[test]
fn a_resumed_run_ends_like_an_uninterrupted_one_on_other_threads() {
    let ((_folder, encoder), more) = (
        tiny(),
        [
            "seed=7",
            "epochs=3",
            "label_epochs=4",
            "patience=1",
            "batch_size=20",
            "accumulation=2",
        ],
    );
    let ((_first, whole), (_second, broken)) = (workspace(), workspace());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .build()
        .unwrap();
    let expected = pool
        .install(|| trained(&encoder, Method::Litmc, &more, &whole, &Silent))
        .unwrap();
    let mut attempts = (1..20).map(|kills| {
        (
            kills,
            catch_unwind(AssertUnwindSafe(|| {
                trained(&encoder, Method::Litmc, &more, &broken, &Kill(2.into()))
            })),
        )
    });
    let (kills, resumed) = attempts
        .find_map(|(kills, attempt)| Some((kills, attempt.ok()?.unwrap())))
        .unwrap();
    let losses = |model: &Model| {
        Vec::from_iter(
            model
                .card()
                .curve
                .iter()
                .map(|epoch| (epoch.stage.clone(), epoch.train_loss, epoch.dev_loss)),
        )
    };
    assert!(kills > 6 && losses(&expected).last().unwrap().0 == "labels");
    assert_eq!(
        (losses(&resumed), resumed.fingerprint()),
        (losses(&expected), expected.fingerprint())
    );
}

#[test]
fn a_loss_that_is_not_finite_leaves_a_message_and_no_model() {
    let ((_folder, encoder), (_root, workspace)) = (tiny(), workspace());
    let error = trained(
        &encoder,
        Method::Linear,
        &["learning_rate=1e30"],
        &workspace,
        &Silent,
    )
    .unwrap_err();
    assert!(
        error.to_string().contains("not finite") && !workspace.models_folder().exists(),
        "{error}"
    );
}
