//! Everything that `auto` measures, by name. Weights are stored under these names.
//!
//! A yes or no is 1 or 0, a count is `ln(1 + count)`, and a rate is a smoothed logit. "The host" is
//! the one that [the article is compared with](super::analysis::Analysis::compared_host).

use serde::{Deserialize, Serialize};

/// A place among one label's hosts; 0 if it has none.
pub(super) type HostIndex = usize;

/// Declares a struct of numbers that knows its fields' names.
macro_rules! features {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub(super) struct $name {
            $($(#[$field_doc])* pub $field: f32,)*
        }

        impl $name {
            pub const NAMES: &[&str] = &[$(stringify!($field)),*];

            /// In the order of the names.
            pub fn values(&self) -> [f32; Self::NAMES.len()] {
                [$(self.$field),*]
            }
        }
    };
}

features! {
    /// What an article's words say about a label.
    WordingFeatures {
        term,
        term_in_title,
        /// Those with the article's own abbreviation of the term count too.
        term_sentences,
        term_share_of_sentences,
        term_is_name,
        term_is_phrase,
        term_is_only_abbreviation,
        term_is_given_abbreviation,
        /// A term is negated, stands inside a longer one, or is cut by a list's comma.
        term_is_denied,
        host_term,
        host_term_in_title,
        host_term_sentences,
        /// How many siblings have a term in the article.
        sibling_terms,
        sibling_term_in_title,
        /// For the sibling that has the most.
        sibling_term_sentences,
        /// A sibling that is new too may be why the article has the host.
        new_sibling_term,
        new_sibling_term_in_title,
        coverage_best_sentence,
        coverage_whole_text,
        coverage_title,
        coverage_total,
        rarest_missing_word,
        /// The coverage of the words that set the label apart from the host.
        distinctive_best_sentence,
        distinctive_whole_text,
        distinctive_title,
        distinctive_total,
        /// The root of the tf-idf cosine with the words of all terms.
        terms_cosine,
        definition_cosine,
        sentences,
    }
}

features! {
    /// What an article's headings say. All are 0 for an article without headings.
    IndexingFeatures {
        has_host,
        lacks_host,
        share_of_hosts,
        sibling_headings,
        other_headings,
    }
}

features! {
    /// How near an article's vectors are to a label's. All are 0 for an article that was not
    /// embedded.
    MeaningFeatures {
        embedded,
        label_best_sentence,
        label_title,
        label_mean,
        host_best_sentence,
        host_title,
        host_mean,
        /// The contrast is what is left of the label's vector without the host's.
        contrast_best_sentence,
        contrast_title,
        contrast_mean,
    }
}

features! {
    /// What a label is like, whatever the corpus.
    DescriptionFeatures {
        name_words,
        /// The share of the name's words that the host lacks.
        name_distinctive,
        has_definition,
        has_hosts,
        has_narrower,
        new_siblings,
        similarity_to_host,
        is_organism,
        is_disease,
        is_substance,
    }
}

features! {
    /// How the earlier articles use a label's terms, and how freely indexers give it and its
    /// relatives.
    CorpusFeatures {
        articles_with_term,
        articles_with_title_term,
        term_rate,
        /// The share of the articles with a term that have one in the title.
        title_rate_of_term,
        sentences_per_term_article,
        /// Whether the corpus has headings. The features after this are 0 without.
        is_indexed,
        hosted_articles,
        hosted_rate,
        hosted_with_term,
        /// The share of the articles with a term that carry any host: what indexers did with the
        /// topic.
        host_rate_given_term,
        host_rate_given_title_term,
        /// Of those, the share that carry the host.
        share_of_hosted_terms,
        term_rate_given_host,
        host_term_rate_given_host,
        host_rate_given_host_term,
        host_rate_given_host_title_term,
        sibling_rate_given_title_term,
        sibling_rate_given_abstract_term,
        sibling_term_rate_given_heading,
    }
}

features! {
    /// How indexers have given a label since its introduction. All are 0 without later articles.
    LaterFeatures {
        has_later_articles,
        /// Their share of all articles.
        later_share_of_corpus,
        later_positives,
        /// The articles with a host in its place.
        later_hosted_negatives,
        later_articles_with_term,
        later_rate_among_hosted,
        later_rate_given_term,
        later_rate_given_title_term,
        later_term_rate_given_label,
    }
}

features! {
    /// How much an article resembles the later ones that have a label. All are 0 where none has.
    LikenessFeatures {
        /// A ridge regression's estimate, less the mean.
        likeness_to_later,
        /// The same, where it is above the mean.
        likeness_above_mean,
        nearest_later_positive,
    }
}

features! {
    /// An article's first score, and what the articles like it have.
    NeighbourFeatures {
        first_logit,
        first_logit_among_hosted,
        /// A ridge regression's estimate of its probability from the other articles', less the
        /// mean.
        neighbours,
        neighbours_standardised,
        neighbours_in_host,
        neighbours_with_term,
    }
}

features! {
    /// What the first scores of all its articles say about a label: whether it has any, and how
    /// many.
    PoolFeatures {
        best_logit,
        mean_logit_of_likely,
        expected_hosted,
        expected_elsewhere,
        expected_rate_given_host,
        expected_rate_given_host_and_no_term,
        expected_rate_given_term,
    }
}

pub(super) fn flag(truth: bool) -> f32 {
    f32::from(truth)
}

pub(super) fn log_count(count: impl Into<f64>) -> f32 {
    count.into().ln_1p() as f32
}

/// What a rate is taken to be before anything is counted.
#[derive(Clone, Copy)]
pub(super) struct Prior {
    pub rate: f32,
    /// It counts as so many articles.
    pub weight: f32,
}

impl Prior {
    pub const fn new(rate: f32, weight: f32) -> Self {
        Self { rate, weight }
    }

    /// The logit of `part / whole`, drawn towards this prior.
    pub fn logit(self, part: f32, whole: f32) -> f32 {
        let rest = (whole - part).max(0.0);
        ((part + self.rate * self.weight) / (rest + (1.0 - self.rate) * self.weight)).ln()
    }
}

/// What is measured of one article for one label.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PairFeatures {
    pub compared_host: HostIndex,
    pub wording: WordingFeatures,
    pub indexing: IndexingFeatures,
    pub meaning: MeaningFeatures,
}

impl PairFeatures {
    pub fn has_term(&self) -> bool {
        self.wording.term > 0.0
    }

    pub fn has_title_term(&self) -> bool {
        self.wording.term_in_title > 0.0
    }

    pub fn has_host(&self) -> bool {
        self.indexing.has_host > 0.0
    }

    /// Whether its headings are known, and so say whether it has a host.
    pub fn is_indexed(&self) -> bool {
        self.has_host() || self.indexing.lacks_host > 0.0
    }
}
