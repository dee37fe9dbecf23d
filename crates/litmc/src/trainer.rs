//! Trains one network: all tasks together, and then for LitMC each label's module alone.
//!
//! A step's articles are cut into pieces by their lengths alone. Threads take whole pieces, so their number
//! changes no result.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use litlabel_core::{Encoder, Progress, Unit};
use litlabel_encoder::{
    BertEncoder,
    training::{Backbone, Dropout, Lengths, Parameters},
};
use litlabel_store::Epoch;
use rayon::prelude::*;

use crate::{
    Data, Method, Settings, TrainError,
    checkpoint::{self, Checkpoint, Position, Values, restore},
    heads::{Head, Pass, Verdict, label_of},
    network::pieces,
    optimizer::{Optimizer, Rates, schedule},
};

/// So many batches are sorted by length together, which evens out the threads' work and leaves the order random.
const GROUPED_BATCHES: usize = 4;

/// Token ids, and the gold of each label.
pub type Tokenized<'a> = (Vec<u32>, &'a [bool]);

/// A network with its optimizer.
pub struct Stepper<'a> {
    backbone: Backbone<'a>,
    pub(crate) head: Head,
    /// Only those that are trained at present are variables.
    pub(crate) parameters: Parameters,
    optimizer: Optimizer,
    /// The labels whose modules are trained alone.
    only: Option<Vec<usize>>,
}

fn mixed(numbers: [u64; 3]) -> u64 {
    numbers.into_iter().fold(0, |seed, number| {
        fastrand::Rng::with_seed(seed ^ number).u64(..)
    })
}

impl<'a> Stepper<'a> {
    /// A linear head for so many labels, as the benchmark times it.
    pub fn linear(
        encoder: &'a BertEncoder,
        settings: Settings,
        labels: usize,
    ) -> Result<Self, TrainError> {
        Self::new(
            encoder,
            Head {
                method: Method::Linear,
                settings,
                labels,
                pairs: Vec::new(),
                most_labels: labels,
            },
            &vec![0.5; labels],
        )
    }

    pub(crate) fn new(
        encoder: &'a BertEncoder,
        head: Head,
        shares: &[f32],
    ) -> Result<Self, TrainError> {
        let mut parameters = Backbone(encoder).parameters()?;
        head.start(&mut parameters, encoder.width(), shares)?;
        let parameters = parameters.training_only(|name| match head.method {
            Method::Mlnet => !Backbone::owns(name),
            _ => head.settings.train_word_embeddings || !name.contains("word_embeddings"),
        });
        Ok(Self {
            backbone: Backbone(encoder),
            optimizer: Optimizer::new(&parameters),
            head,
            parameters,
            only: None,
        })
    }

    /// Freezes all but these labels' modules.
    pub(crate) fn train_only(&mut self, labels: Vec<usize>) {
        let trained = |name: &str| label_of(name).is_some_and(|label| labels.contains(&label));
        self.parameters = self.parameters.training_only(trained);
        match self.only {
            None => self.optimizer = Optimizer::new(&self.parameters),
            Some(_) => self.optimizer.slots.retain(|name, _| trained(name)),
        }
        self.only = Some(labels);
    }

    fn through<T>(
        &self,
        parameters: &Parameters,
        piece: &[Tokenized<'_>],
        mut dropout: Dropout,
        head: impl FnOnce(&mut Pass<'_>, &[&[bool]]) -> candle_core::Result<T>,
    ) -> candle_core::Result<T> {
        let (texts, gold): (Vec<_>, Vec<_>) = piece.iter().cloned().unzip();
        let (frozen, mut none) = (
            self.only.is_some() || self.head.method == Method::Mlnet,
            Dropout::new(0.0, 0),
        );
        let tokens = self.backbone.forward(
            parameters,
            &texts,
            if frozen { &mut none } else { &mut dropout },
        )?;
        head(
            &mut Pass {
                parameters,
                tokens: &tokens,
                lengths: &Lengths::of(&texts),
                dropout: &mut dropout,
            },
            &gold,
        )
    }

    /// Takes the `number`th step, from 0, of `steps`. Returns the mean loss, unless something is not finite.
    pub fn step(
        &mut self,
        articles: &[Tokenized<'_>],
        number: usize,
        steps: usize,
    ) -> Result<Option<f32>, TrainError> {
        let (settings, mut total) = (self.head.settings.clone(), 0.0);
        let pieces: Vec<_> = pieces(self.backbone.0, articles, |(ids, _)| ids.len())
            .into_iter()
            .zip(0..)
            .collect();
        for wave in pieces.chunks(rayon::current_num_threads()) {
            let results = wave.par_iter().map(|&(piece, place)| {
                let dropout = Dropout::new(
                    settings.dropout as f32,
                    mixed([settings.seed, number as u64, place]),
                );
                let loss = self.through(&self.parameters, piece, dropout, |pass, gold| {
                    self.head.loss(
                        pass,
                        gold,
                        self.only.as_deref(),
                        1.0 / articles.len() as f32,
                    )
                })?;
                Ok((loss.to_scalar::<f32>()?, loss.backward()?))
            });
            let (losses, gradients): (Vec<_>, Vec<_>) =
                results.collect::<candle_core::Result<_>>()?;
            total = losses.iter().fold(total, |total, loss| total + loss);
            self.optimizer.accumulate(&gradients)?;
        }
        let head = if self.only.is_some() {
            settings.label_learning_rate
        } else {
            settings.head_learning_rate
        };
        let share = schedule(&settings, number, steps);
        let rates = Rates {
            backbone: share * settings.learning_rate,
            head: share * head,
        };
        Ok((total.is_finite()
            && self
                .optimizer
                .step(&settings, rates, number + 1, self.only.is_some())?)
        .then_some(total))
    }

    pub(crate) fn judge(&self, articles: &[Tokenized<'_>]) -> Result<Vec<Verdict>, TrainError> {
        let frozen = self.parameters.training_only(|_| false);
        let verdicts = pieces(self.backbone.0, articles, |(ids, _)| ids.len())
            .into_par_iter()
            .map(|piece| {
                self.through(&frozen, piece, Dropout::new(0.0, 0), |pass, gold| {
                    self.head.judge(pass, gold)
                })
            });
        Ok(verdicts.collect::<candle_core::Result<Vec<_>>>()?.concat())
    }
}

/// An epoch's steps, each a list of articles' indexes.
fn plan(settings: &Settings, articles: &[Tokenized<'_>], position: &Position) -> Vec<Vec<usize>> {
    let mut rng = fastrand::Rng::with_seed(mixed([
        settings.seed,
        position.per_label.into(),
        position.epoch as u64,
    ]));
    let mut order = Vec::from_iter(0..articles.len());
    rng.shuffle(&mut order);
    order
        .chunks_mut(settings.batch_size * GROUPED_BATCHES)
        .for_each(|group| group.sort_by_key(|&index| articles[index].0.len()));
    let mut batches: Vec<_> = order.chunks(settings.batch_size).collect();
    rng.shuffle(&mut batches);
    batches
        .chunks(settings.accumulation)
        .map(<[_]>::concat)
        .collect()
}

/// Where a network's training keeps its state, how often it saves it, and who watches.
pub(crate) struct Watch<'a> {
    pub checkpoint: &'a Path,
    pub interval: Duration,
    pub task: &'a str,
    pub progress: &'a dyn Progress,
}

/// A trained network, and its curve.
pub(crate) struct Trained {
    pub head: Head,
    pub parameters: Parameters,
    pub curve: Vec<Epoch>,
    pub truncated: usize,
}

pub(crate) fn fit(
    encoder: &BertEncoder,
    method: Method,
    settings: &Settings,
    data: &Data,
    watch: &Watch<'_>,
) -> Result<Trained, TrainError> {
    let (labels, count) = (data.labels.len(), |gold: &[bool]| {
        gold.iter().filter(|&&gold| gold).count()
    });
    let pairs = if method == Method::Litmc && settings.pair_module {
        data.frequent_pairs(settings.pair_threshold)
    } else {
        Vec::new()
    };
    let most_labels = data
        .train
        .iter()
        .map(|example| count(&example.gold))
        .max()
        .unwrap_or(0);
    let head = Head {
        method,
        settings: settings.clone(),
        labels,
        pairs,
        most_labels,
    };
    let examples: Vec<_> = data.train.iter().chain(&data.dev).collect();
    let (ids, truncated) = head.tokenize(
        encoder,
        &Vec::from_iter(examples.iter().map(|example| example.text.as_str())),
    )?;
    let articles: Vec<Tokenized<'_>> = ids
        .into_iter()
        .zip(&examples)
        .map(|(ids, example)| (ids, &example.gold[..]))
        .collect();
    let shares: Vec<_> = (0..labels)
        .map(|label| data.positives(label) as f32 / data.train.len() as f32)
        .collect();

    let (train, dev) = articles.split_at(data.train.len());
    let mut run = Training {
        stepper: Stepper::new(encoder, head, &shares)?,
        position: Position::default(),
        best: Values::new(),
        train,
        dev,
        watch,
    };
    run.position.stale = vec![0; labels];
    if let Some(checkpoint) = Checkpoint::load(watch.checkpoint)? {
        run.position = checkpoint.position.clone();
        run.narrow();
        run.best = checkpoint.resume(&run.stepper.parameters, &mut run.stepper.optimizer)?;
    }
    if !run.position.per_label {
        run.stage(settings.epochs)?;
        run.position = Position {
            per_label: true,
            epoch: 0,
            stale: vec![0; labels],
            ..run.position
        };
    }
    if method == Method::Litmc {
        run.stage(settings.label_epochs)?;
    }
    Ok(Trained {
        head: run.stepper.head,
        parameters: run.stepper.parameters,
        curve: run.position.curve,
        truncated,
    })
}

struct Training<'a> {
    stepper: Stepper<'a>,
    position: Position,
    best: Values,
    train: &'a [Tokenized<'a>],
    dev: &'a [Tokenized<'a>],
    watch: &'a Watch<'a>,
}

impl Training<'_> {
    /// Returns whether any label still has patience, and in the second stage freezes those that have none.
    fn narrow(&mut self) -> bool {
        let open = Vec::from_iter(
            (0..self.position.stale.len())
                .filter(|&label| self.position.stale[label] < self.stepper.head.settings.patience),
        );
        let any = !open.is_empty();
        if self.position.per_label {
            self.stepper.train_only(open);
        }
        any
    }

    fn save(&self) -> Result<(), TrainError> {
        checkpoint::save(
            self.watch.checkpoint,
            &self.position,
            &self.stepper.parameters,
            &self.stepper.optimizer,
            &self.best,
        )
    }

    /// Ends with the best values in place.
    fn stage(&mut self, epochs: usize) -> Result<(), TrainError> {
        let mut saved = Instant::now();
        while self.position.epoch < epochs && self.narrow() {
            let (steps, epoch) = (
                plan(&self.stepper.head.settings, self.train, &self.position),
                self.position.epoch,
            );
            let stage = if self.position.per_label {
                ", each label alone"
            } else {
                ""
            };
            let before = self.position.curve.last().map_or(String::new(), |last| {
                format!(
                    " (dev loss {:.4}, F1 {:.3} so far)",
                    last.dev_loss, last.dev_f1
                )
            });
            let task = format!(
                "{}{stage}, epoch {} of up to {epochs}{before}",
                self.watch.task,
                epoch + 1
            );
            self.watch.progress.start(
                &task,
                (steps.len() - self.position.step) as u64,
                Unit::Items("steps"),
            );
            while let Some(indexes) = steps.get(self.position.step) {
                let (start, articles) = (
                    Instant::now(),
                    Vec::from_iter(indexes.iter().map(|&index| self.train[index].clone())),
                );
                let loss = self.stepper.step(
                    &articles,
                    epoch * steps.len() + self.position.step,
                    epochs * steps.len(),
                )?;
                self.position.step += 1;
                self.position.loss_sum += f64::from(loss.ok_or(TrainError::NotFinite {
                    epoch: epoch + 1,
                    step: self.position.step,
                })?) / steps.len() as f64;
                self.position.seconds += start.elapsed().as_secs_f64();
                if saved.elapsed() >= self.watch.interval {
                    self.save()?;
                    saved = Instant::now();
                }
                self.watch.progress.advance(1);
            }
            self.end_epoch()?;
        }
        Ok(restore(&self.stepper.parameters, &self.best)?)
    }

    /// Judges the dev split, and keeps what has improved: the whole network, or single labels' modules.
    fn end_epoch(&mut self) -> Result<(), TrainError> {
        let (verdicts, position) = (self.stepper.judge(self.dev)?, &mut self.position);
        let mean = |label: usize| {
            verdicts
                .iter()
                .map(|verdict| verdict.losses[label])
                .sum::<f32>()
                / verdicts.len() as f32
        };
        let losses: Vec<_> = (0..position.stale.len()).map(mean).collect();
        let total = |losses: &[f32]| losses.iter().sum::<f32>();
        if !total(&losses).is_finite() {
            return Err(TrainError::NotFinite {
                epoch: position.epoch + 1,
                step: position.step,
            });
        }
        let better =
            position.best_losses.is_empty() || total(&losses) < total(&position.best_losses);
        position.best_losses.resize(losses.len(), f32::MAX);
        for (label, &loss) in losses.iter().enumerate() {
            let improved = self.stepper.only.as_ref().map_or(better, |open| {
                open.contains(&label) && loss < position.best_losses[label]
            });
            position.stale[label] = if improved {
                0
            } else {
                position.stale[label] + 1
            };
            position.best_losses[label] = if improved {
                loss
            } else {
                position.best_losses[label]
            };
        }
        for name in self
            .stepper
            .optimizer
            .slots
            .keys()
            .filter(|name| position.stale[label_of(name).unwrap_or(0)] == 0)
        {
            self.best.insert(
                name.clone(),
                self.stepper.parameters.get(name)?.detach().copy()?,
            );
        }

        let finished = |name: &str| {
            position.per_label
                && label_of(name).is_some_and(|label| {
                    position.stale[label] == self.stepper.head.settings.patience
                })
        };
        restore(
            &self.stepper.parameters,
            &self
                .best
                .iter()
                .filter(|(name, _)| finished(name))
                .map(|(name, tensor)| (name.clone(), tensor.clone()))
                .collect(),
        )?;

        let cells = verdicts
            .iter()
            .zip(self.dev)
            .flat_map(|(verdict, (_, gold))| {
                verdict.scores.iter().map(|&score| score > 0.5).zip(*gold)
            });
        let (hits, all) = cells.fold((0, 0), |(hits, all), (predicted, &gold)| {
            (
                hits + 2 * u32::from(predicted && gold),
                all + u32::from(predicted) + u32::from(gold),
            )
        });
        position.curve.push(Epoch {
            member: 0,
            stage: if position.per_label {
                "labels"
            } else {
                "joint"
            }
            .into(),
            epoch: position.epoch as u32 + 1,
            train_loss: position.loss_sum as f32,
            dev_loss: total(&losses) / losses.len() as f32,
            dev_f1: hits as f32 / all.max(1) as f32,
            seconds: position.seconds as f32,
        });
        (
            position.epoch,
            position.step,
            position.loss_sum,
            position.seconds,
        ) = (position.epoch + 1, 0, 0.0, 0.0);
        Ok(())
    }
}
