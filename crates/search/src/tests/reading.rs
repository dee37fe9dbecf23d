//! What a text is read as. All searches here are model-written.

use fastrand::Rng;
use litlabel_index::TextField;

use super::random;
use crate::{
    Expression, Heading, Remark, Search,
    Syntax::{self, Ovid, Pubmed},
    pmid_batches, print,
};

#[track_caller]
fn read(text: &str, syntax: Syntax) -> Vec<Expression> {
    let search =
        Search::parse(text, syntax, None).unwrap_or_else(|remark| panic!("{text}\n{remark}"));
    search
        .lines
        .into_iter()
        .map(|line| line.expression)
        .collect()
}

#[track_caller]
fn refusal(text: &str, syntax: Syntax) -> Remark {
    Search::parse(text, syntax, None).unwrap_err()
}

#[test]
fn a_printed_search_is_read_back_as_it_was() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..1000 {
        let expression = random::expression(&mut rng, 3);
        for syntax in [Pubmed, Ovid] {
            let text = print(&expression, syntax);
            assert_eq!(Syntax::of(&text), syntax, "{text}");
            assert_eq!(
                read(&text, syntax),
                std::slice::from_ref(&expression),
                "{text}"
            );
        }
    }
}

#[test]
fn marks_and_operators_in_a_name_stay_text() {
    let pieces = [
        "\"", "“", "[mh]", "(", ")", " OR ", " not ", "*", "$", "#1", "/", ".ti.", "\n", " adj3 ",
        "moss",
    ];
    let mut rng = Rng::with_seed(4);
    for _ in 0..1000 {
        let marks: String = (0..rng.usize(1..6))
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect();
        let name = format!("Peat{marks}s");
        let words = litlabel_core::words::plain_words(&name);
        let phrase = Expression::phrase(&[TextField::Title], &words);
        for syntax in [Pubmed, Ovid] {
            assert_eq!(
                read(&print(&phrase, syntax), syntax),
                std::slice::from_ref(&phrase)
            );
            let text = print(&Expression::Heading(Heading::new(&name, false)), syntax);
            let [Expression::Heading(heading)] = &read(&text, syntax)[..] else {
                panic!("{text} is not one heading");
            };
            assert_eq!(
                litlabel_core::words::plain_words(&heading.name),
                words,
                "{text}"
            );
        }
    }
}

#[test]
fn the_two_syntaxes_say_the_same_in_their_own_ways() {
    for (pubmed, ovid) in [
        ("Mosses[MeSH Terms]", "exp Mosses/"),
        ("“Mosses”[Mesh:NoExp]", "Mosses/"),
        ("Mosses[majr]", "exp *Mosses/"),
        ("\"Mosses/genetics\"[mh:noexp]", "Mosses/ge [Genetics]"),
        ("moss*[Title/Abstract]", "moss$.ti,ab,kf."),
        ("\"peat moss\"[ti]", "peat moss.ti."),
        ("\"peat moss\"[ti:~2]", "(peat adj3 moss).ti."),
        (
            "peat[ti] OR bog[ti] AND fen[ti]",
            "((peat or bog) and fen).ti.",
        ),
        (
            "(peat[ti] NOT bog[ti]) OR fen[ti]",
            "peat.ti. not bog.ti. or fen.ti.",
        ),
        ("peat*[ti] OR bog[ti]", "peat:.ti.OR bog.ti."),
        ("123[pmid] OR 45[uid]", "(\"123\" or \"45\").ui."),
    ] {
        assert_eq!(read(pubmed, Pubmed), read(ovid, Ovid), "{pubmed}");
    }
}

#[test]
fn numbered_lines_are_read_as_people_keep_them() {
    let pubmed = read("#1 Mosses[mh]\n#2 peat[ti]\n#3 #1 OR #2", Pubmed);
    for text in [
        "My search, May 2018\r\n\r\n#1\tMosses[mh]\t1,204\r\n#2\tpeat[ti]\t88\r\n#3\t#1 OR #2\t1,250\r\n",
        "#3 Search: #1 OR #2\n#2 Search: peat[ti]\n#1 Search: Mosses[mh]",
        "1. Mosses[mh] (1204)\n2. peat[ti] (88)\n3. #1 OR #2 (1250)",
    ] {
        assert_eq!(read(text, Pubmed), pubmed, "{text}");
    }
    for text in [
        "1. exp Mosses/\n2. peat.ti.\n3. 1 or 2",
        "Database: Ovid MEDLINE(R) ALL\nSearch Strategy:\n-----\n1     exp Mosses/ (1204)\n2     peat.ti. (88)\n3     or/1-2 (1250)\n",
        "exp Mosses/\npeat.ti.\n1 OR 2",
    ] {
        assert_eq!(read(text, Ovid), pubmed, "{text}");
    }
}

#[test]
fn brackets_and_quotes_in_a_comment_do_not_move_the_end_of_a_group() {
    let expected = read("(peat or bog).ti.", Ovid);
    for text in [
        "(peat [see note 2)] or bog).ti.",
        "(peat [in 5\" pots] or bog).ti.",
        "(peat [not (fen).ab,kf,ti. :)] or bog).ti.",
    ] {
        assert_eq!(read(text, Ovid), expected, "{text}");
    }
}

#[test]
fn what_cannot_be_read_is_named_with_its_place() {
    for (text, syntax, line, column) in [
        ("#1 peat[ti]\n#2 (bog[ti] OR fen[ti]", Pubmed, 2, 4),
        ("#1 peat[ti]\n#2 #1 AND #7", Pubmed, 2, 11),
        ("peat[nonsense]", Pubmed, 1, 5),
        ("1. peat.ti.\n2. 1 and 5", Ovid, 2, 10),
        ("fen or (peat [a).ti,ab. [b] or bog)", Ovid, 1, 8),
    ] {
        let remark = refusal(text, syntax);
        assert_eq!((remark.line, remark.column), (line, column), "{remark}");
    }
}

#[test]
fn an_untagged_word_is_not_mapped_in_silence() {
    let search = Search::parse("peat moss", Pubmed, None).unwrap();
    assert!(
        search.notes[0].message.contains("automatic term mapping"),
        "{:?}",
        search.notes
    );
}

#[test]
fn a_search_that_is_too_deep_or_too_long_is_refused() {
    for syntax in [Pubmed, Ovid] {
        for (text, cause) in [
            (
                format!("{}peat{}", "(".repeat(50_000), ")".repeat(50_000)),
                "deep",
            ),
            (format!("peat{}", " AND bog OR fen".repeat(10_000)), "deep"),
            (format!("peat{}", " OR bog".repeat(100_000)), "too long"),
        ] {
            let message = refusal(&text, syntax).message;
            assert!(message.contains(cause), "{message}");
        }
    }
}

#[test]
fn batches_of_pmids_have_each_once() {
    let pmids: Vec<_> = (1..=2001).map(|pmid| pmid.to_string()).collect();
    let pmids: Vec<_> = pmids.iter().map(String::as_str).collect();
    for syntax in [Pubmed, Ovid] {
        let batches = pmid_batches(&pmids, syntax);
        assert_eq!(batches.len(), 3);
        let terms = batches
            .iter()
            .flat_map(|batch| match read(batch, syntax).remove(0) {
                Expression::Combined(_, terms) => terms,
                term => vec![term],
            });
        assert!(terms.eq(pmids.iter().map(|&pmid| Expression::Pmid(pmid.into()))));
    }
}
