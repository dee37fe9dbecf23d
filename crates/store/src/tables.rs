//! Every table of a workspace. A row type's fields are its columns.

use arrow::datatypes::FieldRef;
use litlabel_core::{
    Change, Deletion, Descriptor, DocId, Document, Example, Host, NewDescriptor, OwnLabel,
    Qualifier, Release, SetKind, Supplementary, Ui,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Kind,
    parquet_io::{fields_of, key_fields},
    vector_cache::vector_fields,
};

/// A row type.
pub trait Table: Serialize + DeserializeOwned + Send {
    /// The table's name in manifests and file names.
    const NAME: &'static str;
    /// The most rows in one part.
    const PART_ROWS: usize;
}

/// A table's place and columns, for readers that are not written in its row type.
#[derive(Clone, Debug)]
pub struct TableInfo {
    /// Its name.
    pub name: &'static str,
    /// The artifacts that hold it.
    pub kind: Kind,
    /// Its columns.
    pub fields: Vec<FieldRef>,
}

macro_rules! tables {
    ($($row:ty: $name:literal in $kind:ident, $rows:expr;)*) => {
        $(impl Table for $row {
            const NAME: &'static str = $name;
            const PART_ROWS: usize = $rows;
        })*

        fn typed_tables() -> Vec<TableInfo> {
            vec![$(TableInfo {
                name: $name,
                kind: Kind::$kind,
                fields: [key_fields(Kind::$kind), fields_of::<$row>()].concat(),
            }),*]
        }
    };
}

/// Holds a whole PubMed baseline file, and is the unit of work of the stages after import.
const ARTICLES: usize = 1 << 15;
const SMALL_ROWS: usize = 1 << 19;

tables! {
    Descriptor: "descriptors" in Mesh, ARTICLES;
    Supplementary: "supplementary" in Mesh, ARTICLES;
    Qualifier: "qualifiers" in Mesh, ARTICLES;
    Change: "changes" in Diff, SMALL_ROWS;
    NewDescriptor: "new_descriptors" in Diff, SMALL_ROWS;
    Host: "hosts" in Diff, SMALL_ROWS;
    Document: "documents" in Corpus, ARTICLES;
    Deletion: "deletions" in Corpus, SMALL_ROWS;
    Superseded: "superseded" in Corpus, SMALL_ROWS;
    HeadingUse: "heading_uses" in Corpus, SMALL_ROWS;
    HeadingLink: "heading_links" in Headings, SMALL_ROWS;
    OwnLabel: "labels" in Vocabulary, ARTICLES;
    Example: "examples" in Dataset, SMALL_ROWS;
    DatasetSet: "dataset_sets" in Dataset, SMALL_ROWS;
    DatasetCard: "datasets" in Dataset, SMALL_ROWS;
    Candidate: "candidates" in Candidates, SMALL_ROWS;
    Sentence: "sentences" in Sentences, SMALL_ROWS;
    Phrase: "phrases" in Phrases, SMALL_ROWS;
    Score: "scores" in Run, SMALL_ROWS;
    Threshold: "thresholds" in Run, SMALL_ROWS;
    BackgroundScore: "background_scores" in Run, SMALL_ROWS;
    Fitted: "fits" in Run, SMALL_ROWS;
    Unscored: "unscored" in Run, SMALL_ROWS;
    Remark: "remarks" in Run, SMALL_ROWS;
    Metric: "metrics" in Run, SMALL_ROWS;
    GoldLabel: "gold" in Run, SMALL_ROWS;
    Epoch: "epochs" in Run, SMALL_ROWS;
    Verdict: "verdicts" in Verdicts, SMALL_ROWS;
}

/// All tables. A vector's width is the model's, and is given here as 0.
pub fn catalog() -> Vec<TableInfo> {
    let mut tables = typed_tables();
    for table in tables
        .iter_mut()
        .filter(|table| matches!(table.kind, Kind::Sentences | Kind::Phrases))
    {
        table.fields.extend(vector_fields(0));
    }
    tables
}

/// A row of `documents` that a revision, a higher version or a deletion has replaced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Superseded {
    /// See [`Document::source`].
    pub source: String,
    /// See [`Document::record`].
    pub record: u32,
}

/// A name that an imported file gives without a UI.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadingUse {
    /// The name as given.
    pub name: String,
    /// Whether it stands among the substances and supplementary records, not the headings.
    pub supplementary: bool,
    /// How often the file gives it.
    pub uses: u64,
}

/// What a name in a corpus stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadingLink {
    /// The name as given.
    pub name: String,
    /// Whether it stands among the substances and supplementary records, not the headings.
    pub supplementary: bool,
    /// Its record; none if no imported release knows the name.
    pub ui: Option<Ui>,
    /// How often the corpus's files give it.
    pub uses: u64,
}

/// The size of one of a label's sets. Every label has all its rows, also for sets that are empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetSet {
    /// The label's id.
    pub label: String,
    /// The label's name.
    pub name: String,
    /// The ratio of `own` to `others`.
    pub ratio: String,
    /// The kind of set.
    pub split: SetKind,
    /// The candidates of a training set, or the positives of a test set.
    pub own: u64,
    /// The background, or the negatives.
    pub others: u64,
    /// How many are known to deserve the label.
    pub gold_positives: u64,
    /// Why the set is smaller than was asked for.
    pub reason: Option<String>,
}

/// A dataset's description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetCard {
    /// The corpus that it was drawn from.
    pub corpus: String,
    /// The release whose new descriptors are its labels.
    pub release: Release,
    /// The seed of the draw.
    pub seed: u64,
    /// Its sources and counts, in Markdown.
    pub card: String,
}

/// An article to judge for a label. Its shard names the part of the corpus that holds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Candidate {
    /// See [`Document::record`].
    pub record: u32,
    /// The label's id.
    pub label: String,
}

/// A sentence, without the vector columns that follow it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sentence {
    pub source: String,
    pub record: u32,
    pub doc_id: DocId,
    pub ordinal: u32,
    pub text: String,
}

/// A label's name or definition, without the vector columns that follow it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Phrase {
    pub text: String,
}

/// How well an article fits a label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The article's corpus.
    pub corpus: String,
    /// The label's id.
    pub label: String,
    /// The article.
    pub doc_id: DocId,
    /// Higher is better; the scale is the method's.
    pub score: f32,
    /// What speaks most for the label: a sentence of the article, unless `evidence_kind` says otherwise.
    pub evidence: Option<String>,
    /// An entry term that occurs in the article.
    pub term: Option<String>,
    /// False for an article outside the hosts.
    pub candidate: bool,
    /// Whether the budget kept the article from being embedded.
    pub passed_over: bool,
    /// See [`Document::record`]. The shard names the part of the corpus.
    pub record: u32,
    /// What decided. None without evidence, and in runs that are older than this column.
    pub evidence_kind: Option<EvidenceKind>,
}

/// What decided a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceKind {
    /// One of the label's terms, in the sentence that is given.
    Term,
    /// The meaning or the wording of the sentence that is given.
    Sentence,
    /// Its likeness to an article that NLM has indexed with the label since.
    LaterArticle,
    /// It carries a record, or a heading with a qualifier, that NLM replaces with the label.
    NlmMapping,
}

impl EvidenceKind {
    /// Completes "found by".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Term => "a term",
            Self::Sentence => "its meaning",
            Self::LaterArticle => "a later article",
            Self::NlmMapping => "NLM's mapping",
        }
    }
}

/// Where on a citation a label belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LabelKind {
    /// Among its subjects.
    Subject,
    /// Among its publication types.
    PublicationType,
}

/// A piece of what a method has learnt, so that tasks and later runs need not learn it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    /// Which piece.
    pub kind: String,
    /// JSON, which only the same version of the method reads.
    pub state: String,
}

/// A record that was not live when its part of the corpus was scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unscored {
    /// See [`Document::record`].
    pub record: u32,
}

/// Where a label's scores are cut. An article is predicted if its score is above the threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    /// The corpus that was scored.
    pub corpus: String,
    /// The label's id.
    pub label: String,
    /// The label's name.
    pub name: String,
    /// The method that gave the scores.
    pub method: String,
    /// The rule that gave the threshold.
    pub rule: String,
    /// None where the rule gives none; nothing is predicted then.
    pub threshold: Option<f32>,
    /// What a reader should know: that none was found, why the rule failed, or that NLM moves annotations itself.
    pub note: Option<String>,
    /// How many articles were scored.
    pub candidates: u64,
    /// How many of them are above the threshold.
    pub predicted: u64,
    /// None in runs that are older than this column, which have subjects alone.
    pub label_kind: Option<LabelKind>,
}

impl Threshold {
    /// Stands between two notes.
    pub const NOTE_SEPARATOR: &str = "; ";

    /// The parts of [`Self::note`].
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.note
            .iter()
            .flat_map(|note| note.split(Self::NOTE_SEPARATOR))
    }

    /// Whether an article with this score is predicted.
    pub fn accepts(&self, score: f32) -> bool {
        self.threshold.is_some_and(|threshold| score > threshold)
    }
}

/// The score of a background article, which only a threshold is drawn from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BackgroundScore {
    /// The label's id.
    pub label: String,
    /// See [`Score::score`].
    pub score: f32,
}

/// Why a method could not be fitted for a label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    /// The label's id.
    pub label: String,
    /// The reason.
    pub note: String,
}

/// One measure of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// The corpus that was judged.
    pub corpus: String,
    /// Its part; none for articles in no split.
    pub split: Option<String>,
    /// The label's id; none for an average.
    pub label: Option<String>,
    /// The measure's name.
    pub metric: String,
    /// Its value.
    pub value: f64,
    /// The lower end of its 95% bootstrap interval, where it has one.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
}

/// What a prediction was judged against.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoldLabel {
    /// The article's corpus.
    pub corpus: String,
    /// See [`Metric::split`].
    pub split: Option<String>,
    /// The label's id.
    pub label: String,
    /// The article.
    pub doc_id: DocId,
    /// Whether it deserves the label.
    pub gold: bool,
}

/// A curator's decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The label's id.
    pub label: String,
    /// The article.
    pub doc_id: DocId,
    /// Whether it deserves the label.
    pub verdict: bool,
    /// Whether it was drawn at random from the predictions, and so counts towards their precision.
    pub random: bool,
    /// Names the run, with its settings, that it was drawn from. None if it is older than this column.
    pub drawn_from: Option<String>,
    /// How many predictions the label had there.
    pub drawn_among: Option<u64>,
}

/// One pass of training over the articles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// Which of the model's networks, from 0.
    pub member: u32,
    /// `joint`, or `labels` where each label's module is trained alone.
    pub stage: String,
    /// From 1 in each stage.
    pub epoch: u32,
    /// The mean loss, with dropout and the pairs' task.
    pub train_loss: f32,
    /// The labels' mean loss on the dev split.
    pub dev_loss: f32,
    /// Micro-F1 on the dev split, at 0.5.
    pub dev_f1: f32,
    /// How long it took.
    pub seconds: f32,
}
