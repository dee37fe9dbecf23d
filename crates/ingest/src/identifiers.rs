//! PMIDs and DOIs, out of the many ways in which databases write them.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// The number in `17`, `PMID: 17`, `PUBMED 17` or a link to PubMed. `0` is how some tools write none.
pub(crate) fn normal_pmid(text: &str) -> Option<String> {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)^(?:pmid|pubmed|medline|\S*pubmed(?:\.ncbi\.nlm\.nih\.gov)?/)[: ]*")
    });
    let text = text.trim();
    let number: u32 = match text.parse() {
        Ok(number) => number,
        Err(_) => PREFIX
            .replace(text, "")
            .trim_end_matches('/')
            .parse()
            .ok()?,
    };
    (number > 0).then(|| number.to_string())
}

/// The DOI in lower case, without a resolver's address, its escapes, or what follows after a space.
pub(crate) fn normal_doi(text: &str) -> Option<String> {
    let start = text
        .match_indices("10.")
        .map(|(start, _)| &text[start..])
        .find(|rest| {
            let after_registrant =
                rest["10.".len()..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            let has_registrant = rest.len() - after_registrant.len() >= "10.1000".len();
            has_registrant && after_registrant.starts_with(['/', '%'])
        })?;
    let escaped = start.split_whitespace().next()?;
    let doi = percent_encoding::percent_decode_str(escaped).decode_utf8_lossy();
    let doi = doi.trim_end_matches(['.', ',', ';']).to_lowercase();
    let (_, suffix) = doi.split_once('/')?;
    (!suffix.is_empty()).then_some(doi)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doi_has_one_form_however_it_is_written() {
        for text in [
            "10.5555/Moss(61)2",
            "doi:10.5555/moss(61)2.",
            "http://dx.doi.org/10.5555/moss%2861%292",
            "https://10.proxy.example/10.5555%2FMOSS(61)2",
            "10.5555/moss(61)2     LK  - https://example.org",
        ] {
            assert_eq!(
                normal_doi(text).as_deref(),
                Some("10.5555/moss(61)2"),
                "{text}"
            );
        }
        assert_eq!(
            ["NA", "10.5", "10.5555/"].map(normal_doi),
            [None, None, None]
        );
    }

    #[test]
    fn a_pmid_is_a_number_above_zero_with_or_without_its_name() {
        for text in [
            "17",
            "PUBMED 17",
            "pmid:17",
            "https://pubmed.ncbi.nlm.nih.gov/17/",
        ] {
            assert_eq!(normal_pmid(text).as_deref(), Some("17"), "{text}");
        }
        assert_eq!(["0", "NA", "PMC17"].map(normal_pmid), [None, None, None]);
    }
}
