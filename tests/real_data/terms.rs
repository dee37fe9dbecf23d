use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::words::Words;

use super::lab;

/// Most are a singular and its plural. The others, such as Rosacea and Rosaceae, are faults that docs/methods.md names.
const KNOWN_TO_SHARE_A_FORM: [[&str; 2]; 10] = [
    ["3-Hydroxyacyl CoA Dehydrogenases", "3-Hydroxyacyl-CoA Dehydrogenase"],
    ["Cytochromes c", "Cytochromes c'"],
    ["Eimeriida", "Eimeriidae"],
    ["Encephalitis Virus, Japanese", "Encephalitis Viruses, Japanese"],
    ["Fusobacteria", "Fusobacterium"],
    ["Nitrate Reductase (NAD(P)H)", "Nitrate Reductase (NADPH)"],
    ["Pharmacies", "Pharmacy"],
    ["Receptor, Nerve Growth Factor", "Receptors, Nerve Growth Factor"],
    ["Rosacea", "Rosaceae"],
    ["School Nursing", "Schools, Nursing"],
];

#[test]
#[ignore = "needs real data"]
fn only_the_known_mesh_names_share_a_normal_form() {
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
    assert!(by_form.len() > 29_000);
    let shared = by_form.values().filter(|names| !is_singular_and_plural(names));
    let shared: Vec<_> = shared.map(Vec::from_iter).collect();
    assert_eq!(shared, KNOWN_TO_SHARE_A_FORM);
}

#[test]
#[ignore = "needs real data"]
fn the_cases_of_markup_spelling_and_nesting_are_right_except_an_opposite_sign() {
    for folder in ["13-html-in-text", "15-term-spellings", "16-nested-negated-short"] {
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
            // A known fault: `auto` takes `HER2- breast cancer` for `HER2+ breast cancer`, by its other words.
            let has_known_fault = method == "auto" && folder.ends_with("nested-negated-short");
            let expected = if has_known_fault { vec!["HER2+ breast cancer|a15"] } else { vec![] };
            assert_eq!(wrong, expected, "{folder}, {method}");
        }
    }
}
