use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::words::{Words, uninverted};

use super::lab;

/// MeSH has a few descriptors for both the singular and the plural of a word.
fn is_singular_and_plural(one: &str, other: &str) -> bool {
    let irregular = [
        ["Fusobacteria", "Fusobacterium"],
        ["Pharmacies", "Pharmacy"],
    ];
    let without_s = |name: &str| {
        let words = name
            .split([' ', '-', ','])
            .map(|word| word.replace("Viruses", "Virus"));
        words
            .map(|word| word.trim_end_matches('s').to_owned())
            .collect::<Vec<_>>()
    };
    without_s(one) == without_s(other) || irregular.contains(&[one.min(other), one.max(other)])
}

#[test]
#[ignore = "needs real data"]
fn no_mesh_name_is_taken_for_another_by_accident() {
    let lab = lab();
    lab.run("import mesh --release 2020 data/mesh/rebuilt/desc2020.gz");
    let mut by_form = BTreeMap::<_, BTreeSet<_>>::new();
    for name in lab.rows("SELECT name FROM descriptors") {
        by_form
            .entry(Words::of(&name).normal_form().to_owned())
            .or_default()
            .insert(name);
    }
    assert!(by_form.len() > 29_000);

    // Commas and brackets are no part of the normal form, so names that share one are tried against each other.
    let alike: Vec<_> = by_form
        .values()
        .filter(|names| names.len() > 1)
        .flatten()
        .collect();
    let labels: String = alike.iter().map(|name| format!("\"{name}\"\n")).collect();
    let articles: String = alike
        .iter()
        .enumerate()
        .map(|(id, name)| format!("a{id},\"{}\"\n", uninverted(name)))
        .collect();
    lab.write("labels.csv", format!("name\n{labels}"));
    lab.write("articles.csv", format!("id,title\n{articles}"));
    lab.run("import labels labels.csv");
    lab.run("import articles articles.csv");
    lab.run("backfill --labels --method match");
    let found = lab.rows("SELECT label, doc_id FROM predictions WHERE predicted");
    assert!(found.len() > alike.len());
    for row in found {
        let (label, id) = row.rsplit_once("|a").unwrap();
        let name = alike[id.parse::<usize>().unwrap()];
        let is_alike = Words::of(label).normal_form() == Words::of(name).normal_form();
        assert!(
            !is_alike || is_singular_and_plural(label, name),
            "{name} is taken for {label}"
        );
    }
}

#[test]
#[ignore = "needs real data"]
fn the_cases_of_markup_spelling_and_nesting_are_right() {
    for folder in [
        "13-html-in-text",
        "15-term-spellings",
        "16-nested-negated-short",
    ] {
        let lab = lab();
        let folder = format!("data/../cases/{folder}");
        lab.run(&format!("import articles {folder}/articles.csv"));
        lab.run(&format!("import labels {folder}/labels.csv"));
        for method in ["match", "auto"] {
            lab.run(&format!("backfill --labels --method {method}"));
            let wrong = lab.rows(&format!(
                "SELECT label, doc_id FROM '{folder}/right.csv' LEFT JOIN predictions USING (label, doc_id)
                 WHERE predicted IS DISTINCT FROM (gold = 1)"
            ));
            assert!(wrong.is_empty(), "{folder}, {method}: {wrong:?}");
        }
    }
}
