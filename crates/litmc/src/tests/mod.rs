mod fixtures;
mod steps;

use std::{
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use litlabel_core::{Advice, Progress, Silent, Unit};
use litlabel_encoder::Device;
use litlabel_store::{Epoch, StoreError};

use self::fixtures::*;
use crate::{data::LabelledText, scorer::Scorer, *};

const TRAINABLE_METHODS: [Method; 5] = [
    Method::Litmc,
    Method::Linear,
    Method::Binary,
    Method::Mlnet,
    Method::Tfidf,
];

#[test]
fn options_parse_as_they_are_displayed() {
    for method in TRAINABLE_METHODS.into_iter().chain([Method::Ensemble]) {
        assert_eq!(method.to_string().parse(), Ok(method));
    }
    for preset in [Preset::Cpu, Preset::Paper] {
        assert_eq!(preset.to_string().parse(), Ok(preset));
    }
    for thresholds in [
        Thresholds::Dev,
        Thresholds::DevPerLabel,
        Thresholds::Fixed(0.35),
    ] {
        assert_eq!(thresholds.to_string().parse(), Ok(thresholds));
    }
}

#[test]
fn pairs_are_those_above_the_share_of_the_rarer_label() {
    let example = |labels: &str| LabelledText {
        text: String::new(),
        text_hash: 0,
        gold: "ABC".chars().map(|label| labels.contains(label)).collect(),
    };
    let articles = ["AB", "AB", "A", "AC", "AC", "AC", "B", "B", "BC", "C"];
    let data = TrainingData {
        train: articles.map(example).into(),
        ..data()
    };
    let pairs = |share: f64| -> Vec<_> {
        let pairs = data.frequent_pairs(share);
        pairs.iter().map(|pair| pair.labels).collect()
    };
    // A has 6, B and C 5 each. A and B share 2, which is 0.4 and not above it; A and C 3; B and C 1.
    assert_eq!(pairs(0.4), [[0, 2]]);
    assert_eq!(pairs(0.39), [[0, 1], [0, 2]]);
}

#[test]
fn every_method_learns_and_an_ensemble_is_the_mean_of_its_models() {
    let tiny = TinyBackbone::new();
    let temp = TempWorkspace::new();
    let models = TRAINABLE_METHODS.map(|method| {
        let recipe = tiny.recipe(method, &["epochs=15", "mixed_precision=true"]);
        train(&temp.workspace, &data(), &recipe, &Silent).unwrap()
    });
    for card in models.iter().map(TrainedModel::card) {
        let macro_f1 = card.dev["macro_f1"];
        assert!(macro_f1 > 0.8, "{}: {macro_f1}", card.method);
    }

    let cpu = Device::default();
    let peat_score = |model: &TrainedModel| {
        let scorer = Scorer::load(
            LABEL_COUNT,
            &model.members(),
            &Inference::exact(&cpu),
            &Silent,
        )
        .unwrap();
        scorer.score(&["peat on stone"], &Silent).unwrap().scores[0][2]
    };
    let mean = models.iter().map(peat_score).sum::<f32>() / models.len() as f32;
    let ensemble = combine(
        &temp.workspace,
        &data(),
        &models,
        Thresholds::Fixed(0.5),
        &cpu,
        &Silent,
    )
    .unwrap();
    assert!((peat_score(&ensemble) - mean).abs() < 1e-6);

    // Scoring can be cancelled too.
    let scorer = Scorer::load(
        LABEL_COUNT,
        &ensemble.members(),
        &Inference::exact(&cpu),
        &Silent,
    )
    .unwrap();
    let result = scorer.score(&["peat"], &CancelAfter::steps(0));
    assert!(matches!(
        result,
        Err(TrainError::Store(StoreError::Cancelled(_)))
    ));
}

/// Keeps the name of each task that is started.
#[derive(Default)]
struct TaskNames(Mutex<Vec<String>>);

impl Progress for TaskNames {
    fn start(&self, task: &str, _: u64, _: Unit) {
        self.0.lock().unwrap().push(task.into());
    }

    fn advance(&self, _: u64) {}

    fn is_cancelled(&self) -> bool {
        false
    }
}

#[test]
fn progress_tells_a_repeat_from_the_first_training() {
    let tiny = TinyBackbone::new();
    let temp = TempWorkspace::new();
    for (seed, expected) in [
        ("seed=0", "Training, epoch 1 of up to 1"),
        ("seed=1", "Training with seed 1, epoch 1 of up to 1"),
    ] {
        let recipe = tiny.recipe(Method::Linear, &["epochs=1", seed]);
        let progress = TaskNames::default();
        train(&temp.workspace, &data(), &recipe, &progress).unwrap();
        let tasks = progress.0.into_inner().unwrap();
        assert!(tasks.iter().any(|task| task == expected), "{tasks:?}");
    }
}

/// Cancels the job once it has advanced so many times.
struct CancelAfter {
    allowed: u64,
    done: AtomicU64,
}

impl CancelAfter {
    fn steps(allowed: u64) -> Self {
        Self {
            allowed,
            done: AtomicU64::new(0),
        }
    }
}

impl Progress for CancelAfter {
    fn start(&self, _: &str, _: u64, _: Unit) {}

    fn advance(&self, _: u64) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.done.load(Ordering::Relaxed) >= self.allowed
    }
}

#[test]
fn a_run_that_is_cancelled_and_resumed_ends_like_an_uninterrupted_one_on_other_threads() {
    let tiny = TinyBackbone::new();
    let assignments = [
        "seed=7",
        "dropout=0.05",
        "token_dropout=0.1",
        "epochs=3",
        "label_epochs=4",
        "patience=1",
        "batch_size=20",
        "accumulation=2",
    ];
    let recipe = TrainingRecipe {
        checkpoint_interval: Duration::ZERO,
        ..tiny.recipe(Method::Litmc, &assignments)
    };

    let uninterrupted = TempWorkspace::new();
    let three_threads = rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .build()
        .unwrap();
    let expected = three_threads
        .install(|| train(&uninterrupted.workspace, &data(), &recipe, &Silent))
        .unwrap();

    let interrupted = TempWorkspace::new();
    let mut interruptions = 0;
    let resumed = loop {
        let progress = CancelAfter::steps(2);
        match train(&interrupted.workspace, &data(), &recipe, &progress) {
            Ok(model) => break model,
            Err(TrainError::Store(StoreError::Cancelled(_))) => interruptions += 1,
            Err(error) => panic!("{error}"),
        }
        assert_eq!(
            progress.done.into_inner(),
            2,
            "it went on after it was cancelled"
        );
        assert!(interruptions < 20, "it makes no headway");
    };
    assert!(interruptions >= 6);

    let curve_without_times = |model: &TrainedModel| -> Vec<_> {
        let epochs = model.card().curve.iter().cloned();
        epochs
            .map(|epoch| Epoch {
                seconds: 0.0,
                ..epoch
            })
            .collect()
    };
    assert_eq!(expected.card().curve.last().unwrap().stage, "labels");
    assert_eq!(
        curve_without_times(&resumed),
        curve_without_times(&expected)
    );
    assert_eq!(resumed.fingerprint(), expected.fingerprint());
}

#[test]
fn a_loss_that_is_not_finite_leaves_advice_and_no_model() {
    let tiny = TinyBackbone::new();
    let temp = TempWorkspace::new();
    let recipe = tiny.recipe(Method::Linear, &["learning_rate=1e30"]);
    let error = train(&temp.workspace, &data(), &recipe, &Silent).unwrap_err();
    assert!(error.to_string().contains("not finite"), "{error}");
    assert_eq!(error.advice(), Some(Advice::LowerLearningRate));
    assert!(!temp.workspace.models_folder().exists());
}

#[test]
fn a_setting_out_of_range_is_refused_even_if_it_was_assigned_directly() {
    let tiny = TinyBackbone::new();
    let temp = TempWorkspace::new();
    let mut recipe = tiny.recipe(Method::Linear, &[]);
    recipe.settings.batch_size = usize::MAX;
    let error = train(&temp.workspace, &data(), &recipe, &Silent).unwrap_err();
    assert!(
        error.to_string().contains("`batch_size` must be"),
        "{error}"
    );
}

#[test]
fn without_patience_the_last_epoch_is_kept_although_the_dev_loss_has_risen() {
    let tiny = TinyBackbone::new();
    let temp = TempWorkspace::new();
    let mut data = data();
    for gold in data.dev.iter_mut().flat_map(|example| &mut example.gold) {
        *gold = !*gold;
    }
    let trained = |patience: &str| {
        let recipe = tiny.recipe(Method::Linear, &["epochs=6", patience]);
        train(&temp.workspace, &data, &recipe, &Silent).unwrap()
    };
    let unstopped = trained("patience=0");
    let curve = &unstopped.card().curve;
    assert_eq!(curve.len(), 6);
    assert!(curve[5].dev_loss > curve[0].dev_loss);
    assert_ne!(unstopped.fingerprint(), trained("patience=6").fingerprint());
    assert!(trained("patience=1").card().curve.len() < 6);
}

#[test]
fn one_passage_of_a_text_longer_than_the_backbone_is_enough_for_a_label() {
    let tiny = TinyBackbone::new();
    let temp = TempWorkspace::new();
    let recipe = tiny.recipe(
        Method::Linear,
        &["epochs=15", "passage_tokens=1", "temperature=0.5"],
    );
    let model = train(&temp.workspace, &data(), &recipe, &Silent).unwrap();
    let model = LoadedModel::load(model, &Device::default(), &Silent).unwrap();
    let filler = "grows on stone\n".repeat(5);
    let texts = [format!("{filler}peat\n{filler}"), filler.repeat(2)];
    let scores = model.score(&[&texts[0], &texts[1]], &Silent).unwrap();
    assert!(scores[0][2] > 0.9 && scores[1][2] < 0.5, "{scores:?}");
}

#[test]
fn given_time_it_keeps_the_networks_where_words_alone_cannot_tell() {
    let tiny = TinyBackbone::new();
    let temp = TempWorkspace::new();
    // Tf-idf passes over the stop word `on`.
    let mut data = data().with_only(&[0]);
    for example in data.train.iter_mut().chain(&mut data.dev) {
        example.gold = vec![example.text.split(' ').any(|word| word == "on")];
    }
    let recipe = tiny.recipe(Method::Litmc, &["epochs=8", "distillation=0"]);
    let within = |time| train_within(&temp.workspace, &data, &recipe, time, &Silent).unwrap();

    let hurried = within(Duration::ZERO);
    assert_eq!(hurried.model.card().method, Method::Tfidf);
    assert!(hurried.model.card().dev["macro_f1"] < 0.8);

    let chosen = within(Duration::from_secs(86_400));
    assert!(
        chosen.model.card().dev["macro_f1"] > 0.95,
        "{:?}",
        chosen.notes
    );
    assert!(chosen.notes[5].starts_with("litmc with seed 4"));
    let weights = chosen
        .model
        .members()
        .into_iter()
        .map(|member| member.entry.weight);
    assert!((weights.sum::<f32>() - 1.0).abs() < 1e-6);
}
