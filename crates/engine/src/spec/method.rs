//! Which method scores, with which model.

use std::path::PathBuf;

use litlabel_classify::{Budget, Method, Rule};
use litlabel_core::Advice;
use litlabel_encoder::{Pooling, Precision};
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

use crate::error::{Error, Result};

/// A model that turns sentences into vectors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSpec {
    /// Its name on the Hugging Face hub, its folder, or a short name such as `minilm`.
    pub name: String,
    /// Where it was found, if `name` is a folder. The job fills this in before it stores the spec, so
    /// that the spec works from any folder.
    pub folder: Option<PathBuf>,
    /// None is what the model's files say.
    #[serde(with = "As::<Option<DisplayFromStr>>")]
    pub pooling: Option<Pooling>,
    /// Whether text is put in lower case first. None is what the model's files say.
    pub lowercase: Option<bool>,
    /// None is the device's fastest.
    #[serde(with = "As::<Option<DisplayFromStr>>")]
    pub precision: Option<Precision>,
    /// `cpu`, `cuda`, `cuda:N` or `metal`.
    pub device: String,
}

impl Default for ModelSpec {
    fn default() -> Self {
        Self {
            name: "minilm".into(),
            folder: None,
            pooling: None,
            lowercase: None,
            precision: None,
            device: "cpu".into(),
        }
    }
}

/// A method that needs no training, and its options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MethodSpec {
    /// How to score.
    #[serde(with = "As::<DisplayFromStr>")]
    pub method: Method,
    /// How to cut the scores. None is the method's own rule.
    #[serde(with = "As::<Option<DisplayFromStr>>")]
    pub threshold: Option<Rule>,
    /// The least precision to expect of each label's predictions, from 0 to 1.
    pub min_precision: Option<f32>,
    /// The most words in a window of LWS.
    pub window: u16,
    /// How ZSL's scores become weak labels.
    #[serde(with = "As::<DisplayFromStr>")]
    pub weak_threshold: Rule,
    /// The most candidates of each label to embed.
    #[serde(with = "As::<DisplayFromStr>")]
    pub budget: Budget,
    /// Whether to redo every label, even after a small change. It is never stored.
    pub refit: bool,
    /// Whether only to estimate the cost, and change nothing. It is never stored.
    pub dry_run: bool,
    /// The model, if the method needs one.
    pub model: ModelSpec,
}

impl Default for MethodSpec {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            threshold: None,
            min_precision: None,
            window: 3,
            weak_threshold: Rule::Mixture,
            budget: Budget::Articles(10_000),
            refit: false,
            dry_run: false,
            model: ModelSpec::default(),
        }
    }
}

impl MethodSpec {
    /// Reads a value for [`Self::min_precision`], such as `0.8`, `0,8` or `80%`.
    pub fn parse_share(text: &str) -> Result<f32, &'static str> {
        let (number, whole) = match text.strip_suffix('%') {
            Some(percent) => (percent, 100.0),
            None => (text, 1.0),
        };
        match number.trim().replace(',', ".").parse::<f32>() {
            Ok(number) if (0.0..=whole).contains(&number) => Ok(number / whole),
            _ => Err("give a share from 0 to 1, such as 0.8 or 80%"),
        }
    }

    /// Refuses options that do not go together, before any work is done.
    pub(crate) fn check(&self) -> Result<()> {
        let needs_probabilities =
            self.min_precision.is_some() || self.threshold.is_some_and(Rule::needs_probabilities);
        if needs_probabilities && self.method != Method::Auto {
            let problem = format!(
                "a least precision, and the thresholds `presence` and `expected-f1`, need \
                 probabilities, which `{}` does not give",
                self.method
            );
            return Err(Error::refused(problem).advising(Advice::UseAuto));
        }
        if self.weak_threshold == Rule::Oracle || self.weak_threshold.needs_probabilities() {
            return Err(Error::refused(
                "the threshold for weak labels is a number, mixture or background[:QUANTILE]",
            ));
        }
        let is_share = |share: f32| (0.0..=1.0).contains(&share);
        if !self.min_precision.is_none_or(is_share) {
            return Err(Error::refused("a least precision is from 0 to 1"));
        }
        if self.window == 0 {
            return Err(Error::refused("a window has at least one word"));
        }
        Ok(())
    }
}
