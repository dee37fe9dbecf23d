use super::*;
use crate::{Label, words::Words};

fn occurs(term: &str, text: &str) -> bool {
    let finder = TermFinder::new([Term::new(term, &[])]).unwrap();
    finder
        .find(&Words::of(text))
        .iter()
        .any(|mention| mention.denial.is_none())
}

#[track_caller]
fn assert_all(expected: bool, cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(term, text)| occurs(term, text) != expected)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_inverted_name_matches_its_natural_form() {
    assert!(occurs(
        "Brain Injuries, Traumatic",
        "after traumatic brain injury"
    ));
    assert!(occurs(
        "Leukemia, Myeloid, Acute",
        "Acute myeloid leukaemias."
    ));
    assert!(!occurs("Brain Injuries, Traumatic", "after brain injury"));
}

#[test]
fn greek_letters_signs_and_hyphens_match_in_any_spelling() {
    assert_all(
        true,
        &[
            ("Interferon alpha", "Trials of interferon-α"),
            ("I-kappa B Kinase", "IκB kinase was blocked"),
            ("I-kappa B Kinase", "IkappaB kinase was blocked"),
            ("TGF-beta", "More TGFbeta in scars"),
            ("TGF-beta", "More TGF-ß in scars"),
            ("Protein Kinase C zeta", "PKC, or protein kinase Cζ"),
            ("mu Opioid Receptor", "The µ-opioid receptor"),
            ("phi X 174", "Phage φX174"),
            ("Botox", "Botox® or Botox™"),
            ("Caspase-3", "Cleaved caspase\u{2011}3"),
            ("CD4-Positive Cells", "Fewer CD4+ cells"),
            ("CD4", "Fewer CD4(+) cells"),
            ("Nonsmokers", "Among non-smokers"),
            ("Breast Feeding", "Early breastfeeding"),
            ("Breastfeeding", "Early breast feeding"),
            ("X-Rays", "An xray"),
        ],
    );
}

#[test]
fn only_whole_words_match_and_abbreviations_only_in_their_case() {
    assert_all(
        true,
        &[
            ("AIDS", "living with HIV/AIDS"),
            ("SNP", "three SNPs"),
            ("MRI", "two MRIs"),
            ("CT", "two CTs"),
        ],
    );
    assert_all(
        false,
        &[
            ("AIDS", "hearing aids"),
            ("AIDS", "HEARING AIDS FOR CHILDREN"),
            ("Rats", "operates"),
            ("RNA", "the mRNA level"),
            ("ACE", "the ACE2 gene"),
            ("Infertility", "a fall in fertility"),
            ("Therapists", "the rapist"),
            ("Cyclin G", "Cycling to work"),
            ("Protein C", "proteinic food"),
            ("Protein S", "The protein's fold"),
            ("T Cells", "It wasn't cell death"),
            ("ER+ tumor", "Most ER- tumors"),
        ],
    );
}

#[test]
fn the_words_around_a_term_can_deny_it() {
    assert_all(
        false,
        &[
            ("Smokers", "Among non-smokers"),
            ("Melanoma", "A non melanoma skin cancer"),
            ("Asthma", "Children without any history of asthma"),
            ("Rash", "There was no rash"),
            ("Vitamin A", "Is this vitamin a cure?"),
        ],
    );
    assert_all(
        true,
        &[
            ("Melanoma", "Non-melanoma cancers and melanoma"),
            ("Asthma", "Children with or without asthma"),
            ("Synthase", "The NO synthase gene"),
            ("Vitamin A", "Low vitamin A intake"),
            ("Chlorophyll A", "Mean chlorophyll a levels"),
        ],
    );
}

#[test]
fn the_commas_of_a_list_join_no_term() {
    for term in [
        "Lidocaine, Prilocaine Drug Combination",
        "Lidocaine Prilocaine",
        "Lidocaine, Prilocaine",
    ] {
        for text in [
            "lidocaine, prilocaine, bupivacaine",
            "lidocaine, prilocaine and bupivacaine",
            "bupivacaine, lidocaine, prilocaine.",
            "Not lidocaine; prilocaine",
        ] {
            assert!(!occurs(term, text), "{term} in {text}");
        }
    }
    assert!(!occurs("Cancer, Lung", "skin cancer, lung disease"));
    assert_all(
        true,
        &[
            ("Lidocaine Prilocaine", "A lidocaine/prilocaine cream"),
            ("Diabetes, Type 2", "Diabetes, type 2 in adults"),
            (
                "Hand, Foot and Mouth Disease",
                "Fever, hand, foot, and mouth disease, and rash",
            ),
        ],
    );
}

#[test]
fn a_label_learns_which_other_terms_hold_one_of_its_own() {
    let terms = vec!["Insulin Receptor".into(), "Human Insulin Receptor".into()];
    let mut labels = [Label {
        terms,
        ..Label::default()
    }];
    let vocabulary = [
        "Insulin",
        "Receptors, Insulin",
        "Human Insulin Receptor",
        "Substrate, Insulin Receptor",
    ];
    add_longer_terms(&mut labels, &vocabulary).unwrap();
    assert_eq!(labels[0].longer_terms, ["Insulin Receptor Substrate"]);
}
