//! A job that `status` suggests, as the words of its command.

use std::{fmt::Display, path::Path};

use litlabel_engine::{
    BackfillSpec, BacktestSpec, ClassifyInput, ClassifySpec, DatasetSpec, LabelSource, MethodSpec,
    ModelSpec, NextStep, Spec,
};

/// `program` says which options can be left out, because they have their default.
pub fn words(step: &NextStep, program: &clap::Command) -> Vec<String> {
    let command = |name| Words::new(program, name);
    let command = match step {
        NextStep::Make(spec) => match &**spec {
            Spec::Backfill(spec) => command("backfill").backfill(spec),
            Spec::Classify(spec) => command("classify").classify(spec),
            Spec::Backtest(spec) => command("backtest").backtest(spec),
            Spec::Dataset(spec) => command("dataset").dataset(spec),
            Spec::Train(_) => {
                unreachable!("a trained run goes out of date only in its predictions")
            }
        },
        NextStep::Diff { old, new } => command("diff").word(old).word(new),
        NextStep::Predict { run, corpus } => command("predict")
            .option("run", run)
            .option("corpus", corpus.as_deref().unwrap_or("NAME")),
        NextStep::WritePage { run } => command("report")
            .option("run", run)
            .word("--out")
            .word("report.html"),
        NextStep::Backtest { corpus } => command("backtest").option("corpus", corpus),
        NextStep::TrainTfidf { corpus } => command("train")
            .option("method", "tfidf")
            .option("corpus", corpus),
        NextStep::ImportArticles => command("import").word("articles").word("FILE"),
        NextStep::ImportMesh => command("import")
            .word("mesh")
            .word("--release")
            .word("YEAR")
            .word("FILE"),
    };
    command.words
}

/// A command that is being written.
struct Words<'a> {
    definition: &'a clap::Command,
    words: Vec<String>,
}

impl<'a> Words<'a> {
    fn new(program: &'a clap::Command, name: &str) -> Self {
        Self {
            definition: program.find_subcommand(name).expect("a command's name"),
            words: vec![name.into()],
        }
    }

    fn word(mut self, word: impl Display) -> Self {
        self.words.push(word.to_string());
        self
    }

    fn switch(self, flag: &str, is_on: bool) -> Self {
        if is_on {
            self.word(format!("--{flag}"))
        } else {
            self
        }
    }

    fn option(self, flag: &str, value: impl Display) -> Self {
        self.options(flag, [value])
    }

    /// Repeats the option for each value, unless these are its default.
    fn options(mut self, flag: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        if values == self.defaults_of(flag) {
            return self;
        }
        for value in values {
            // Standing alone, such a value would be read as a flag.
            self = if value.starts_with('-') {
                self.word(format!("--{flag}={value}"))
            } else {
                self.word(format!("--{flag}")).word(value)
            };
        }
        self
    }

    fn defaults_of(&self, flag: &str) -> Vec<String> {
        let mut arguments = self.definition.get_arguments();
        let argument = arguments.find(|argument| argument.get_long() == Some(flag));
        let defaults = argument.expect("an option's name").get_default_values();
        defaults
            .iter()
            .map(|value| value.display().to_string())
            .collect()
    }

    fn backfill(self, spec: &BackfillSpec) -> Self {
        self.labels(&spec.labels)
            .option("corpus", &spec.corpus)
            .options("label", &spec.only)
            .switch("include-later", spec.include_later)
            .option("run", &spec.run)
            .options("gold", spec.gold.as_deref().map(Path::display))
            .method(&spec.method)
    }

    fn classify(self, spec: &ClassifySpec) -> Self {
        let with_input = match &spec.input {
            ClassifyInput::Corpus {
                corpus,
                labels,
                train,
                gold,
            } => self
                .labels(labels)
                .option("corpus", corpus)
                .options("train", train)
                .options("gold", gold.as_deref().map(Path::display)),
            ClassifyInput::Dataset {
                dataset,
                split,
                ratio,
            } => self
                .option("dataset", dataset)
                .option("split", split)
                .options("ratio", ratio),
        };
        with_input.option("run", &spec.run).method(&spec.method)
    }

    fn backtest(self, spec: &BacktestSpec) -> Self {
        self.option("corpus", &spec.corpus)
            .options("release", spec.release)
            .option("descriptors", spec.descriptors)
            .option("run", &spec.run)
            .method(&spec.method)
    }

    fn dataset(self, spec: &DatasetSpec) -> Self {
        self.word(spec.release)
            .options("since", spec.since)
            .option("corpus", &spec.corpus)
            .options("ratio", &spec.ratios)
            .option("candidates", spec.candidates)
            .option("positives", spec.positives)
            .option("seed", spec.seed)
            .switch("human-only", spec.human_only)
            .options("name", &spec.name)
    }

    fn labels(self, source: &LabelSource) -> Self {
        match source {
            LabelSource::Mesh { release, since } => self.word(release).options("since", since),
            LabelSource::Vocabulary(name) => self.option("labels", name),
        }
    }

    fn method(self, spec: &MethodSpec) -> Self {
        self.option("method", spec.method)
            .options("threshold", spec.threshold)
            .options("min-precision", spec.min_precision)
            .option("window", spec.window)
            .option("weak-threshold", spec.weak_threshold)
            .option("budget", spec.budget)
            .option("model", model_from_here(&spec.model))
            .options("pooling", spec.model.pooling)
            .options("lowercase", spec.model.lowercase)
            .options("precision", spec.model.precision)
            .option("device", &spec.model.device)
    }
}

/// The model's name as it was typed, unless that is a path that leads elsewhere from this folder.
fn model_from_here(model: &ModelSpec) -> String {
    let typed = Path::new(&model.name).canonicalize().ok();
    match &model.folder {
        Some(folder) if typed != folder.canonicalize().ok() => folder.display().to_string(),
        _ => model.name.clone(),
    }
}
