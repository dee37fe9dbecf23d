//! Vocabularies in each of their layouts. The samples are model-written, and some are the fuzzer's seeds.

use std::fs;

use crate::harness::{Lab, assert_mentions, repository};

fn labels_of(content: &str, columns: &str) -> Vec<String> {
    let lab = Lab::new();
    lab.write("file", content);
    lab.run("import labels file");
    lab.rows(&format!("SELECT {columns} FROM labels ORDER BY name"))
}

fn seed(name: &str) -> String {
    fs::read_to_string(repository().join("crates/fuzz/seeds").join(name)).unwrap()
}

#[test]
fn skos_obo_and_bioportal_give_the_same_labels_without_the_obsolete_one() {
    const COLUMNS: &str =
        "id, name, array_to_string(synonyms, '+'), definition, array_to_string(broader, '+')";
    for name in [
        "turtle/mosses.ttl",
        "rdfxml/mosses.rdf",
        "obo/mosses.obo",
        "labels/bioportal.csv",
    ] {
        let clean = seed(name);
        let from_windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        for content in [clean, from_windows] {
            assert_eq!(
                labels_of(&content, COLUMNS),
                [
                    "http://example.org/2|Mosses|||",
                    "http://example.org/1|Peat moss|bog moss, red|A \"living sponge\".|Mosses"
                ],
                "{name}"
            );
        }
    }
}

#[test]
fn annifs_layouts_give_ids_and_english_names_where_there_are_any() {
    for content in [
        "<http://example.org/1>\tPeat moss\t58.1\n\n<http://example.org/2>\tSaniaiset\n",
        "http://example.org/1\tPeat moss\r\nhttp://example.org/2\tSaniaiset\t\r\n",
        "uri,notation,label_fi,label_en\nhttp://example.org/1,,Rahkasammal,Peat moss\nhttp://example.org/2,,Saniaiset,\n",
    ] {
        assert_eq!(
            labels_of(content, "id, name"),
            [
                "http://example.org/1|Peat moss",
                "http://example.org/2|Saniaiset"
            ]
        );
    }
}

#[test]
fn a_plain_list_keeps_its_first_line_and_its_commas() {
    for content in [
        "Ferns\nMoss, Peat\nParents\n",
        "Ferns,,\r\n\"Moss, Peat\",,\r\n,,\r\nParents,,",
        "Name\nFerns\n\"Moss, Peat\"\nParents\n",
    ] {
        assert_eq!(
            labels_of(content, "name"),
            ["Ferns", "Moss, Peat", "Parents"]
        );
    }
}

#[test]
fn two_concepts_of_one_name_both_stay() {
    let ontology = "[Term]\nid: EX:1\nname: bog\n[Term]\nid: EX:2\nname: Bog\nis_a: EX:1\n";
    assert_eq!(
        labels_of(ontology, "name, synonyms[1], broader[1]"),
        ["Bog (EX:2)|Bog|bog (EX:1)", "bog (EX:1)|bog|"]
    );
}

#[test]
fn a_vocabulary_that_is_broken_or_past_a_limit_is_refused_with_the_cause() {
    let lab = Lab::new();
    let xml = seed("rdfxml/mosses.rdf");
    let many_terms = "[Term]\nname: a\n".repeat(500_001);
    for (content, phrase) in [
        ("Outcome,Notes\nMoss,green\n".into(), "no row is a header"),
        (
            seed("turtle/mosses.ttl").replace("true .", ""),
            "the Turtle is wrong",
        ),
        (xml.replace("</rdf:RDF>", ""), "ends inside an element"),
        (
            xml.replace("?>", "?><!DOCTYPE a [<!ENTITY x \"y\">]>"),
            "never expanded",
        ),
        (format!("<rdf:RDF>{}", "<a>".repeat(600)), "nest more than"),
        (
            format!("@prefix : <a:{}> . :a :b :c .", "a".repeat(5000)),
            "4096 bytes",
        ),
        ("@prefix : <a:> . :a :b :c .".into(), "skos:prefLabel"),
        (
            "[Term]\nname: a\ndef: open\n".into(),
            "in quotes is expected on line 3",
        ),
        (
            "<a:1>\tMoss\n<a:2>\n".into(),
            "a name are expected on line 2",
        ),
        (many_terms, "500000 labels"),
        ("a\n".repeat(500_001), "500000 labels"),
    ] {
        lab.write("file", content);
        assert_mentions(&lab.fails("import labels file"), &[phrase]);
    }
}
