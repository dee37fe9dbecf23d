//! When an article has a label's term, from a user's files to the prediction.

use std::sync::LazyLock;

use crate::harness::{Lab, MODEL};

/// Each case is a label, a model-written title, and whether the title has the label's term.
#[track_caller]
fn assert_terms(cases: &[(&str, &str, bool)]) {
    LazyLock::force(&MODEL);
    let lab = Lab::new();
    let titles: String = (0..)
        .zip(cases)
        .map(|(id, (_, title, _))| format!("a{id},\"{title}\"\n"))
        .collect();
    let labels: std::collections::BTreeSet<_> = cases
        .iter()
        .map(|(label, ..)| format!("\"{label}\"\n"))
        .collect();
    lab.write("articles.csv", format!("id,title\n{titles}"));
    lab.write("labels.csv", format!("name\n{}", String::from_iter(labels)));
    lab.run("import articles articles.csv");
    lab.run("import labels labels.csv");
    for method in ["match", "auto"] {
        lab.run(&format!("backfill --labels --method {method}"));
        let found = lab.rows("SELECT label, doc_id FROM predictions WHERE predicted");
        let is_wrong = |(id, (label, _, expected)): &(u32, &(&str, &str, bool))| {
            found.contains(&format!("{label}|a{id}")) != *expected
        };
        let wrong: Vec<_> = (0..).zip(cases).filter(is_wrong).collect();
        assert!(wrong.is_empty(), "{method}: {wrong:#?}");
    }
}

#[test]
fn markup_in_a_table_is_no_part_of_the_text() {
    assert_terms(&[
        (
            "H2S poisoning",
            "Sewer workers with H<sub>2</sub>S poisoning",
            true,
        ),
        (
            "Salmonella enterica outbreak",
            "A <i>Salmonella enterica</i> outbreak at a wedding",
            true,
        ),
        (
            "Paget's disease",
            "Hearing loss in Paget&apos;s disease",
            true,
        ),
        (
            "Interleukin-1 beta",
            "Release of interleukin-1&beta; in gout",
            true,
        ),
        ("LT", "Cold storage at &lt; 4 degrees", false),
    ]);
}

#[test]
fn spellings_of_one_term_match() {
    assert_terms(&[
        (
            "Interferon alpha",
            "Pegylated interferon-α for hepatitis",
            true,
        ),
        ("gamma Rays", "Seeds exposed to γ-rays", true),
        ("Caspase-3", "Cleavage of caspase\u{2011}3 in neurons", true),
        ("Nonsmokers", "Lung function of non-smokers", true),
        ("Night Blindness", "Carrots and night\u{a0}blindness", true),
        ("Hemorrhage", "Haemorrhage after childbirth", true),
        ("Fetal Edema", "Foetal oedema on ultrasound", true),
        ("Color Vision", "Colour vision in pilots", true),
        ("Goose", "Migrating geese over the Himalayas", true),
        ("Vertebra", "Fused vertebrae in horses", true),
        ("Lens", "Cleaning lenses at night", true),
        ("Shoe", "Running shoes and injuries", true),
    ]);
}

#[test]
fn denied_nested_listed_and_look_alike_words_do_not() {
    assert_terms(&[
        (
            "Melanoma Skin Cancer",
            "Sunlight and non-melanoma skin cancer",
            false,
        ),
        (
            "Growth Hormone",
            "Pulses of growth hormone-releasing hormone in sleep",
            false,
        ),
        (
            "Growth Hormone-Releasing Hormone",
            "Assays for growth hormone-releasing hormone",
            true,
        ),
        ("Rash", "Measles in adults with no rash", false),
        ("SAD", "Sad films and appetite", false),
        (
            "Menthol Camphor",
            "Balms with menthol, camphor, eucalyptus and clove",
            false,
        ),
        ("Indium", "Monsoon floods in India", false),
        ("Californium", "Wildfires in California", false),
        (
            "ER+ ovarian tumor",
            "Survival with ER- ovarian tumors",
            false,
        ),
        ("Schools, Dental", "Fees at dental schools", true),
        ("Schools, Nursing", "A century of school nursing", false),
        ("School Nursing", "Workload in school nursing", true),
        ("Mourning", "Stiff joints in the morning", false),
    ]);
}

#[test]
fn a_term_inside_a_longer_one_that_begins_with_a_list_is_not_found() {
    let lab = Lab::new();
    lab.write(
        "a.csv",
        "id,title\n1,\"Hand, foot and mouth disease in children\"\n",
    );
    lab.write(
        "labels.csv",
        "name\n\"Hand, Foot and Mouth Disease\"\nFoot and Mouth Disease\n",
    );
    lab.run("import articles a.csv");
    lab.run("import labels labels.csv");
    lab.run("backfill --labels --method match");
    let predicted = lab.rows("SELECT name FROM predictions WHERE predicted");
    assert_eq!(predicted, ["Hand, Foot and Mouth Disease"]);
}
