//! Whether two citations are of one work. A wrong merge loses an article, and a missed one only shows
//! it twice, so anything short of good evidence is merely doubtful.

use super::citation::Citation;

/// Titles this similar differ only in spelling, such as `β` for `beta`.
const SAME_TITLE: f32 = 0.85;
/// Titles this similar may have lost a subtitle.
const RELATED_TITLE: f32 = 0.6;
/// Abstracts this similar differ only in section headings and a notice of copyright.
const SAME_ABSTRACT: f32 = 0.8;
/// A shorter title, such as `Case report`, is shared by different works.
const DISTINCTIVE_TITLE_BYTES: usize = 30;

/// What joins two records, from the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    /// The user has joined them.
    User,
    /// One is the other's row in a corrected copy of their table.
    Corrected,
    Pmid,
    /// The same DOI, and titles that agree.
    Doi,
    /// Title, year and pages agree, and the first author or the journal.
    Citation,
    /// One has no pages, but all else agrees.
    Text,
}

impl Rule {
    pub const ALL: [Self; 6] = [
        Self::User,
        Self::Corrected,
        Self::Pmid,
        Self::Doi,
        Self::Citation,
        Self::Text,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Corrected => "corrected",
            Self::Pmid => "pmid",
            Self::Doi => "doi",
            Self::Citation => "citation",
            Self::Text => "text",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Likeness {
    Same(Rule),
    /// With the reason, for a person who will decide.
    Doubtful(&'static str),
    Different,
}

/// What two citations say of one field.
#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    Yes,
    No,
    /// At least one lacks it.
    Unknown,
}

use Agreement::{No, Unknown, Yes};

impl Agreement {
    fn by<T>(one: Option<T>, other: Option<T>, agree: impl FnOnce(T, T) -> bool) -> Self {
        match one.zip(other).map(|(one, other)| agree(one, other)) {
            Some(true) => Yes,
            Some(false) => No,
            None => Unknown,
        }
    }

    fn of<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> Self {
        Self::by(one.as_ref(), other.as_ref(), |one, other| one == other)
    }
}

struct Comparison {
    title_similarity: f32,
    has_equal_title: bool,
    /// Equal, or equal but for its spelling.
    has_same_title: bool,
    has_distinctive_title: bool,
    doi: Agreement,
    author: Agreement,
    journal: Agreement,
    year: Agreement,
    /// An article that appears online first is dated a year earlier in some databases.
    year_within_one: Agreement,
    volume: Agreement,
    page: Agreement,
    abstract_text: Agreement,
}

pub(super) fn compare(one: &Citation, other: &Citation) -> Likeness {
    // Most pairs end here, which is far quicker than comparing every field.
    if Agreement::of(&one.doi, &other.doi) != Yes && one.title_similarity(other) < RELATED_TITLE {
        return Likeness::Different;
    }
    let comparison = Comparison::new(one, other);
    if comparison.doi == Yes {
        let lacks_a_title = one.title.is_empty() || other.title.is_empty();
        comparison.under_one_doi(lacks_a_title)
    } else if comparison.has_same_title {
        comparison.under_one_title()
    } else if comparison.title_similarity >= RELATED_TITLE
        && [comparison.author, comparison.year] == [Yes; 2]
        && comparison.is_in_one_place()
    {
        Likeness::Doubtful("the same first author, year and pages, but another title")
    } else {
        Likeness::Different
    }
}

/// Whether two records with one id of a file's own could be one work.
pub(super) fn have_same_text(one: &Citation, other: &Citation) -> bool {
    let comparison = Comparison::new(one, other);
    comparison.has_same_title || comparison.abstract_text == Yes
}

/// Whether anything but the title and the abstract tells two records apart.
pub(super) fn have_conflict(one: &Citation, other: &Citation) -> bool {
    let found = Comparison::new(one, other);
    [
        found.doi,
        found.author,
        found.journal,
        found.year,
        found.volume,
        found.page,
    ]
    .contains(&No)
}

impl Comparison {
    fn new(one: &Citation, other: &Citation) -> Self {
        let title_similarity = one.title_similarity(other);
        let has_equal_title = !one.title.is_empty() && one.title == other.title;
        let is_respelt = title_similarity >= SAME_TITLE
            && one.title_numbers.concat() == other.title_numbers.concat();
        let first_author = |citation: &'_ Citation| {
            Some(citation.first_author.clone()).filter(|words| !words.is_empty())
        };
        Self {
            title_similarity,
            has_equal_title,
            has_same_title: has_equal_title || is_respelt,
            has_distinctive_title: one.title.len().min(other.title.len())
                >= DISTINCTIVE_TITLE_BYTES,
            doi: Agreement::of(&one.doi, &other.doi),
            // Databases differ in whether the family name comes first.
            author: Agreement::by(first_author(one), first_author(other), |one, other| {
                one.iter().any(|word| other.contains(word))
            }),
            journal: Agreement::by(
                one.journal.as_ref(),
                other.journal.as_ref(),
                |one, other| one.starts_with(other) || other.starts_with(one),
            ),
            year: Agreement::of(&one.year, &other.year),
            year_within_one: Agreement::by(one.year, other.year, |one, other| {
                one.abs_diff(other) <= 1
            }),
            volume: Agreement::of(&one.volume, &other.volume),
            page: Agreement::of(&one.first_page, &other.first_page),
            abstract_text: match one.abstract_similarity(other) {
                Some(similarity) if similarity >= SAME_ABSTRACT => Yes,
                Some(_) => No,
                None => Unknown,
            },
        }
    }

    /// The same page of the same volume. Some databases put a supplement's number in the volume's place.
    fn is_in_one_place(&self) -> bool {
        let is_one_volume = self.volume == Yes
            || (self.year == Yes
                && self.journal != No
                && (self.volume == Unknown || self.journal == Yes));
        self.page == Yes && is_one_volume
    }

    /// The abstracts of a meeting share the DOI of their supplement.
    fn under_one_doi(&self, lacks_a_title: bool) -> Likeness {
        let is_related = self.title_similarity >= RELATED_TITLE;
        let has_same_author_and_page = [self.author, self.page] == [Yes; 2];
        let is_same = if self.has_equal_title {
            self.author != No || self.page != No
        } else if self.has_same_title {
            ![self.author, self.page, self.abstract_text].contains(&No) || self.abstract_text == Yes
        } else if lacks_a_title {
            self.abstract_text == Yes || has_same_author_and_page
        } else {
            // A translated or shortened title.
            self.author == Yes && self.page != No && self.abstract_text == Yes
        };
        if is_same {
            Likeness::Same(Rule::Doi)
        } else if (is_related && self.author != No)
            || has_same_author_and_page
            || lacks_a_title
            || self.has_same_title
        {
            Likeness::Doubtful("the same DOI, but the rest does not agree")
        } else {
            Likeness::Different
        }
    }

    fn under_one_title(&self) -> Likeness {
        if self.year_within_one == No {
            return Likeness::Different;
        }
        let has_same_text =
            self.abstract_text == Yes || (self.has_equal_title && self.abstract_text == Unknown);
        let is_in_one_place = self.is_in_one_place();
        if self.doi != No && self.author != No {
            let has_support = [self.author, self.journal, self.abstract_text].contains(&Yes);
            if is_in_one_place && has_support && (self.has_equal_title || self.abstract_text != No)
            {
                return Likeness::Same(Rule::Citation);
            }
            let has_no_conflict = ![self.page, self.volume, self.journal].contains(&No);
            let has_enough = match self.abstract_text {
                Yes => self.author == Yes || (self.has_equal_title && self.year == Yes),
                _ => self.has_distinctive_title && [self.author, self.year] == [Yes; 2],
            };
            if has_no_conflict && has_same_text && has_enough {
                return Likeness::Same(Rule::Text);
            }
        }

        let is_worth_a_look = is_in_one_place || (self.has_distinctive_title && self.author != No);
        if !is_worth_a_look {
            Likeness::Different
        } else if self.doi == No {
            Likeness::Doubtful("the same title, but another DOI")
        } else if self.author == No {
            Likeness::Doubtful("the same title and pages, but another first author")
        } else if [self.page, self.volume, self.journal].contains(&No) {
            Likeness::Doubtful("the same title, but another journal, volume or page")
        } else {
            Likeness::Doubtful("the same title, and too little else to compare")
        }
    }
}
