//! A trained model: a folder with `model.json`, a card, and a folder for each member. It refers to nothing
//! outside itself.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

use litlabel_encoder::Device;
use litlabel_store::{Epoch, Fingerprint};
use serde::{Deserialize, Serialize};

use crate::{
    Method, TrainError,
    cut::Cut,
    folders::{checksum, ensure, read_json, write_json},
    network::Network,
    tfidf::{Tfidf, VOCABULARY},
};

/// The version of the folder's format that this build writes, and the newest that it reads.
pub(crate) const FORMAT_VERSION: u32 = 1;
const MANIFEST: &str = "model.json";

/// What a model is, and how well it did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Card {
    /// How it was made.
    pub method: Method,
    /// What it predicts.
    pub labels: Vec<String>,
    /// The backbone, the corpus, and the like.
    pub facts: BTreeMap<String, String>,
    /// The averaged measures on the dev split.
    pub dev: BTreeMap<String, f64>,
    /// Its networks' training curves.
    pub curve: Vec<Epoch>,
    /// How many training and dev texts were cut.
    pub truncated: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Member {
    /// The model's labels that it scores, in its own order.
    pub labels: Vec<usize>,
    /// Its share in each of their scores.
    pub weight: f32,
    /// Its files, with their checksums.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format_version: u32,
    #[serde(flatten)]
    pub card: Card,
    pub cut: Cut,
    pub members: Vec<Member>,
    /// The hashes of the training texts.
    pub trained_on: BTreeSet<u64>,
}

/// A trained model.
#[derive(Clone, Debug)]
pub struct Model {
    folder: PathBuf,
    pub(crate) manifest: Manifest,
}

/// Members with their folders.
pub(crate) type Members = Vec<(Member, PathBuf)>;

impl Model {
    /// Reads `model.json`. The members' files are checked when they are loaded.
    pub fn open(folder: &Path) -> Result<Self, TrainError> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        let path = folder.join(MANIFEST);
        if read_json::<Version>(&path)?.format_version > FORMAT_VERSION {
            return Err(TrainError::damaged(&path)(
                "a newer litlabel wrote it\n  help: upgrade litlabel",
            ));
        }
        let manifest: Manifest = read_json(&path)?;
        let labels = manifest.card.labels.len();
        let fits = |member: &Member| {
            member.labels.iter().all(|&label| label < labels)
                && member
                    .files
                    .keys()
                    .all(|name| Path::new(name).file_name() == Some(name.as_ref()))
        };
        if manifest.cut.thresholds.len() != labels || !manifest.members.iter().all(fits) {
            return Err(TrainError::damaged(&path)(
                "its labels, thresholds and members do not fit together",
            ));
        }
        Ok(Self {
            folder: folder.into(),
            manifest,
        })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What it is.
    pub fn card(&self) -> &Card {
        &self.manifest.card
    }

    /// Changes when a prediction could.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(
            &self.card().labels,
            &self.manifest.cut,
            &self.manifest.members,
        ))
    }

    pub(crate) fn members(&self) -> Members {
        self.manifest
            .members
            .iter()
            .enumerate()
            .map(|(number, member)| (member.clone(), self.folder.join(format!("member-{number}"))))
            .collect()
    }

    /// Checks every file's checksum.
    pub fn verify(&self) -> Result<(), TrainError> {
        self.members().iter().try_for_each(verify)
    }

    /// Puts a copy among `models`, unless one is there.
    pub fn copy_into(&self, models: &Path) -> Result<Self, TrainError> {
        let folder = models.join(format!(
            "{}-{}",
            self.card().method,
            self.fingerprint().as_str()
        ));
        if self
            .folder
            .parent()
            .and_then(|parent| parent.canonicalize().ok())
            .is_some_and(|parent| models.canonicalize().is_ok_and(|models| models == parent))
        {
            return Ok(self.clone());
        }
        self.verify()?;
        Self::write(&folder, &self.manifest, &self.members(), |from, to| {
            fs::copy(from, to).map(drop)
        })
    }

    /// Writes a model whose members lie elsewhere in the same workspace, sharing their files where it can.
    pub(crate) fn assemble(
        folder: &Path,
        manifest: &Manifest,
        members: &Members,
    ) -> Result<Self, TrainError> {
        Self::write(folder, manifest, members, |from, to| {
            fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
        })
    }

    fn write(
        folder: &Path,
        manifest: &Manifest,
        members: &Members,
        copy: fn(&Path, &Path) -> std::io::Result<()>,
    ) -> Result<Self, TrainError> {
        ensure(folder, |folder| {
            for (number, (member, source)) in members.iter().enumerate() {
                let target = folder.join(format!("member-{number}"));
                fs::create_dir(&target)?;
                member
                    .files
                    .keys()
                    .try_for_each(|name| copy(&source.join(name), &target.join(name)))?;
            }
            fs::write(folder.join("README.md"), manifest.markdown())?;
            write_json(&folder.join(MANIFEST), manifest)
        })?;
        Self::open(folder)
    }
}

impl Manifest {
    fn markdown(&self) -> String {
        let plain = |text: &str| text.replace(|c: char| c.is_control() || "`|<>".contains(c), " ");
        let mut text = format!(
            "# A litlabel model: {}\n\nUse it with `litlabel predict --from FOLDER --run NAME`.\n\n",
            self.card.method
        );
        self.card
            .facts
            .iter()
            .for_each(|(name, value)| _ = writeln!(text, "- {name}: `{}`", plain(value)));
        text += "\n| On the dev split, which also chose its settings | |\n|---|---|\n";
        self.card
            .dev
            .iter()
            .for_each(|(name, value)| _ = writeln!(text, "| {name} | {value:.4} |"));
        _ = write!(
            text,
            "\n| Label | Threshold ({}) |\n|---|---|\n",
            self.cut.rule
        );
        self.card
            .labels
            .iter()
            .zip(&self.cut.thresholds)
            .for_each(|(label, threshold)| {
                _ = writeln!(text, "| `{}` | {threshold:.3} |", plain(label))
            });
        text
    }
}

fn verify((member, folder): &(Member, PathBuf)) -> Result<(), TrainError> {
    member.files.iter().try_for_each(|(name, expected)| {
        let path = folder.join(name);
        let same = checksum(&path).map_err(TrainError::damaged(&path))? == *expected;
        same.then_some(())
            .ok_or("its checksum is not the one in model.json")
            .map_err(TrainError::damaged(&path))
    })
}

enum Loaded {
    Network(Box<Network>),
    Tfidf(Tfidf),
}

/// Members in memory.
pub(crate) struct Scorer {
    labels: usize,
    members: Vec<(Member, Loaded)>,
}

impl Scorer {
    pub fn load(labels: usize, members: &Members, device: &Device) -> Result<Self, TrainError> {
        let load = |entry: &(Member, PathBuf)| {
            verify(entry)?;
            let (member, folder) = entry;
            let loaded = if member.files.contains_key(VOCABULARY) {
                Loaded::Tfidf(Tfidf::open(folder)?)
            } else {
                Loaded::Network(Network::open(folder, device)?.into())
            };
            Ok((member.clone(), loaded))
        };
        Ok(Self {
            labels,
            members: members
                .iter()
                .map(load)
                .collect::<Result<_, TrainError>>()?,
        })
    }

    /// Each text's score for each label, and the most texts that any member cut.
    pub fn score(&self, texts: &[&str]) -> Result<(Vec<Vec<f32>>, usize), TrainError> {
        let (mut sums, mut most_cut) = (vec![vec![0.0; self.labels]; texts.len()], 0);
        for (member, loaded) in &self.members {
            let (scores, cut) = match loaded {
                Loaded::Network(network) => network.score(texts)?,
                Loaded::Tfidf(tfidf) => (tfidf.score(texts), 0),
            };
            most_cut = most_cut.max(cut);
            for (sums, scores) in sums.iter_mut().zip(scores) {
                member
                    .labels
                    .iter()
                    .zip(scores)
                    .for_each(|(&label, score)| sums[label] += member.weight * score);
            }
        }
        match sums.iter().flatten().all(|score| score.is_finite()) {
            true => Ok((sums, most_cut)),
            false => Err(TrainError::Unfit(
                "the model's scores are not finite\n  help: train it again at a lower learning rate".into(),
            )),
        }
    }
}
