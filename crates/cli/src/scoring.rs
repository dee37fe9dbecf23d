//! The options that choose a method, for every command that makes a run without training.

use std::collections::BTreeMap;

use anyhow::ensure;
use clap::value_parser;
use indicatif::{DecimalBytes, HumanDuration};
use litlabel_classify::{
    Budget, Estimate, Job, Method, Oracle, Rule, Samples, Settings, classify, estimate,
};
use litlabel_core::{Encoder, Label};
use litlabel_eval::Gold;
use litlabel_store::{Embeddings, HeadingLinks, Pairs, Run, Source, Threshold, Workspace};
use serde_json::json;

use crate::{
    context::Context,
    invocation::COMMAND,
    model::{ModelArguments, report_embedding},
    output::counted,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Method options")]
pub struct Scoring {
    /// auto (words, meaning and headings together), match (any entry term occurs), zsl (the nearest sentence), lws (the
    /// nearest few words), wsl-tfidf, wsl-embedding, wsl-occurrence or wsl-combined (trained on weak labels)
    #[arg(long, default_value = "auto")]
    method: Method,

    /// A number, presence[:CUT], mixture, background[:QUANTILE], expected-f1, or oracle (tuned on gold labels)
    /// [default: the method's own]
    #[arg(long, value_name = "RULE", allow_negative_numbers = true)]
    threshold: Option<Rule>,

    /// Accept only so many articles that this share of each label's is expected to be right (auto)
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_precision: Option<f32>,

    /// The most words in a window (lws)
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    window: u16,

    /// How zsl's scores become weak labels (wsl-tfidf, wsl-embedding)
    #[arg(
        long,
        value_name = "RULE",
        default_value = "mixture",
        allow_negative_numbers = true
    )]
    weak_threshold: Rule,

    /// The most candidates of each label to embed: a number, a share such as 30%, or all. Their words decide which
    #[arg(long, value_name = "N", default_value = "10000")]
    budget: Budget,
    /// Learn afresh and score everything, even after a small update of the corpus
    #[arg(long)]
    refit: bool,
    /// Print the candidates, time and disk to expect, and stop
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub model: ModelArguments,
}

fn share(text: &str) -> Result<f32, &'static str> {
    let (number, whole) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |number| (number, 100.0));
    let share = number
        .trim()
        .replace(',', ".")
        .parse::<f32>()
        .map(|number| number / whole);
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("give a share from 0 to 1, such as 0.8 or 80%")
}

/// See [`Job`].
pub struct Task<'a> {
    pub run: &'a str,
    pub labels: &'a [Label],
    pub candidates: &'a Pairs<'a>,
    pub links: Option<&'a HeadingLinks>,
    pub whole_corpus: bool,
    pub include_later: bool,
    pub samples: &'a dyn Samples,
    /// Is called for an oracle threshold, and for nothing else.
    pub gold: &'a dyn Fn() -> anyhow::Result<Gold>,
    pub source: Source,
    pub parameters: Vec<(&'static str, String)>,
}

impl Scoring {
    pub fn method(&self) -> Method {
        self.method
    }

    /// Refuses options that do not go together, before any work is done.
    pub fn check(&self) -> anyhow::Result<()> {
        let needs_probabilities =
            self.min_precision.is_some() || self.threshold.is_some_and(Rule::needs_probabilities);
        ensure!(
            self.method == Method::Auto || !needs_probabilities,
            "`--min-precision`, and the thresholds `presence` and `expected-f1`, need probabilities, which only \
             `--method auto` gives"
        );
        ensure!(
            self.weak_threshold != Rule::Oracle && !self.weak_threshold.needs_probabilities(),
            "`--weak-threshold` is a number, mixture or background[:QUANTILE]"
        );
        Ok(())
    }

    fn settings(&self, task: &Task<'_>) -> Settings {
        Settings {
            method: self.method,
            rule: self
                .threshold
                .unwrap_or(self.method.usual_rule(task.links.is_some())),
            min_precision: self.min_precision,
            window: self.window.into(),
            weak_rule: self.weak_threshold,
            budget: self.budget,
            refit: self.refit,
            include_later: task.include_later,
        }
    }

    /// The run, unless this was a dry run or one task of several.
    pub fn run(
        &self,
        context: &Context,
        workspace: &Workspace,
        task: Task<'_>,
    ) -> anyhow::Result<Option<Run>> {
        let settings = self.settings(&task);
        let Task {
            run,
            labels,
            candidates,
            links,
            whole_corpus,
            samples,
            gold,
            source,
            mut parameters,
            ..
        } = task;
        let gold = (settings.rule == Rule::Oracle).then(gold).transpose()?;
        ensure!(
            gold.as_ref().is_none_or(Gold::has_positives),
            "an oracle threshold needs gold labels, and there are none\n  help: give `--gold FILE`"
        );
        let look_up = |label: &str, doc_id: &_| gold.as_ref()?.of(label, doc_id);
        let oracle = gold.as_ref().map(|gold| Oracle {
            fingerprint: gold.fingerprint(),
            gold: &look_up,
        });
        parameters.push((COMMAND, serde_json::to_string(&context.words)?));

        let model = self
            .method
            .needs_model()
            .then(|| self.model.open(context))
            .transpose()?;
        let mut embeddings = model
            .as_ref()
            .map(|model| Embeddings::new(workspace, model));
        let job = Job {
            run,
            labels,
            candidates,
            links,
            whole_corpus,
            settings,
            samples,
            oracle,
            source,
            parameters,
        };
        if self.dry_run {
            report_estimate(
                context,
                &estimate(&job, model.as_ref().map(|model| model as &dyn Encoder))?,
            );
            return Ok(None);
        }
        let outcome = classify(workspace, &job, embeddings.as_mut(), &context.progress)?;
        if let Some(embeddings) =
            embeddings.filter(|_| outcome.as_ref().is_none_or(|outcome| !outcome.unchanged))
        {
            report_embedding(context, embeddings.counts());
        }
        let Some(outcome) = outcome else {
            return Ok(None);
        };
        let counts = outcome.artifact.counts();
        if counts.get("kept_scores") > 0 && !outcome.unchanged {
            let scored = counted(
                candidates.article_count() - counts.get("kept_scores"),
                "article",
            );
            context.say(format_args!(
                "Scored {scored}, and kept the scores of {}",
                counted(counts.get("kept_scores"), "other")
            ));
        }
        if counts.get("passed_over") > 0 {
            let judged = if self.method == Method::Auto {
                "were judged by their words alone"
            } else {
                "have no score of their own"
            };
            context.warn(format_args!(
                "the budget passed over {} of label and article, which {judged}\n  \
                 help: see them with `litlabel sql passed-over`, or raise `--budget`",
                counted(counts.get("passed_over"), "pair")
            ));
        }
        let result = Run::open(workspace, run)?;
        report(context, run, &result, context.outcome(&outcome));
        if settings.rule == Rule::Oracle {
            context.warn("oracle thresholds are tuned on the gold labels: they show a ceiling, not what to expect");
        }
        Ok(Some(result))
    }
}

fn report(context: &Context, name: &str, run: &Run, unchanged: &str) {
    let rows = run.thresholds();
    context.say(format_args!(
        "Run `{name}`: {} predicted, for {} of {}{unchanged}",
        counted(rows.iter().map(|row| row.predicted).sum(), "pair"),
        rows.iter().filter(|row| row.predicted > 0).count(),
        counted(rows.len() as u64, "label"),
    ));
    let mut notes = BTreeMap::<_, u64>::new();
    for note in rows.iter().flat_map(Threshold::notes) {
        *notes.entry(note).or_default() += 1;
    }
    for (note, count) in notes {
        context.say(format_args!("  {}: {note}", counted(count, "label")));
    }
}

fn report_estimate(context: &Context, estimate: &Estimate) {
    let &Estimate {
        short_labels,
        embedded,
        embedding,
        reading,
        bytes,
    } = estimate;
    context.result(json!({"estimate": {
        "labels_over_budget": short_labels, "embedded": embedded, "bytes": bytes,
        "embedding_seconds": embedding.as_secs_f64(), "reading_seconds": reading.as_secs_f64(),
    }}));
    context.show(format_args!(
        "To embed: up to {}, with {} over the budget\nTime: about {} on {}, less what is cached\nDisk: up to {}",
        counted(embedded, "article"),
        counted(short_labels, "label"),
        HumanDuration(embedding + reading),
        counted(rayon::current_num_threads() as u64, "thread"),
        DecimalBytes(bytes),
    ));
}
