use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::words::Words;

use super::lab;

#[test]
#[ignore = "needs real data"]
fn no_two_mesh_names_share_a_normal_form_by_accident() {
    let lab = lab();
    lab.run("import mesh --release 2020 data/mesh/rebuilt/desc2020.gz");
    let mut by_form = BTreeMap::<_, BTreeSet<_>>::new();
    for name in lab.rows("SELECT name FROM descriptors") {
        by_form.entry(Words::of(&name).normal_form().to_owned()).or_default().insert(name);
    }
    // MeSH has a few descriptors for both the singular and the plural of a word.
    let is_singular_and_plural = |names: &BTreeSet<String>| {
        let without_s =
            |name: &String| name.split(' ').map(|word| word.trim_end_matches('s').to_owned()).collect::<Vec<_>>();
        BTreeSet::from_iter(names.iter().map(without_s)).len() == 1
    };
    let accidents: Vec<_> = by_form.values().filter(|names| !is_singular_and_plural(names)).collect();
    assert!(by_form.len() > 29_000 && accidents.is_empty(), "{accidents:#?}");
}

#[test]
#[ignore = "needs real data"]
fn the_cases_of_markup_spelling_and_nesting_are_right() {
    for folder in ["13-html-in-text", "15-term-spellings", "16-nested-negated-short"] {
        let lab = lab();
        let folder = format!("data/../cases/{folder}");
        lab.run(&format!("import articles {folder}/articles.csv"));
        lab.run(&format!("import labels {folder}/labels.csv"));
        for method in ["match", "auto"] {
            lab.run(&format!("backfill --labels --method {method}"));
            let wrong = lab.rows(&format!(
                "SELECT label, doc_id, score FROM '{folder}/right.csv' LEFT JOIN predictions USING (label, doc_id)
                 WHERE predicted IS DISTINCT FROM (gold = 1)"
            ));
            assert!(wrong.is_empty(), "{folder}, {method}: {wrong:?}");
        }
    }
}
