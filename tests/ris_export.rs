//! RIS out, and in again. All records are model-written.

use fastrand::Rng;

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions},
};

const WORDS: [&str; 10] = [
    "peat", "Malmö", "β-cell", "p<0.05", "R&D", "ER - x", "and/or", "Humans", "\"wet\"", "Bogs",
];
const HEADINGS: [&str; 6] = [
    "Humans",
    "*Bogs",
    "Fens/chemistry/*prevention & control",
    "Databases, Protein/history",
    "CD4/CD8 Ratio",
    "Mosses/growth & development",
];
const PAGES: [&str; 5] = ["11-19", "111-9", "e123", "S1-S12", "5-7, 9"];

/// A corpus in which every article that mentions moss is predicted for two labels with the names of headings.
fn export(files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    let descriptors = [
        descriptor("D900001", "Animals", ""),
        descriptor("D900002", "Mosses", ""),
    ];
    lab.write("mesh.xml", release(&descriptors));
    lab.write("labels.csv", "name,synonyms\nAnimals,moss\nMosses,moss\n");
    lab.run("import mesh --release 2019 mesh.xml");
    for (name, content) in files {
        lab.write(name, content);
        lab.run(&format!("import articles {name}"));
    }
    lab.run("import labels labels.csv");
    lab.run("backfill --labels --method match");
    lab.run("export --out found.ris");
    lab
}

fn phrase(rng: &mut Rng) -> String {
    let words = (0..rng.usize(1..5)).map(|_| rng.choice(WORDS).unwrap());
    Vec::from_iter(words).join(" ")
}

/// Each line, or with a chance of one in four not.
fn some_of(rng: &mut Rng, lines: &[String]) -> String {
    let kept = lines.iter().filter(|_| rng.u8(..4) > 0);
    kept.map(|line| format!("{line}\n")).collect()
}

fn random_medline(rng: &mut Rng, number: u32) -> String {
    let mut lines = vec![
        format!("AB  - {}", phrase(rng)),
        format!("FAU - {}, A", phrase(rng)),
        format!("CN  - {}", phrase(rng)),
        format!("JT  - {}", phrase(rng)),
        format!("OT  - {}", phrase(rng)),
        format!("DP  - {}", rng.u32(1950..2020)),
        format!("VI  - {}", rng.u8(..)),
        format!("PG  - {}", rng.choice(PAGES).unwrap()),
        format!("LID - 10.5555/m({number}) [doi]"),
        format!(
            "PT  - {}",
            rng.choice(["Review", "Retracted Publication"]).unwrap()
        ),
        "OT  - Mosses".into(),
        "RN  - 0 (2,4-mossin)".into(),
    ];
    if rng.bool() {
        lines.extend(HEADINGS.map(|heading| format!("MH  - {heading}")));
    }
    let title = format!("Moss {number} {}", phrase(rng));
    format!("PMID- {number}\nTI  - {title}\n{}\n", some_of(rng, &lines))
}

fn random_ris(rng: &mut Rng, number: u32) -> String {
    let lines = [
        format!("AB  - {}.", phrase(rng)),
        format!("AB  - {}", phrase(rng)),
        format!("AU  - {}", phrase(rng)),
        format!("T2  - {}", phrase(rng)),
        format!("PB  - {}", phrase(rng)),
        format!("KW  - {}", phrase(rng)),
        format!("IS  - {} Suppl", rng.u8(..)),
        format!("SP  - {}", rng.choice(PAGES).unwrap()),
        format!("DO  - 10.5555/r{number}"),
        format!("PM  - {number}"),
        format!("UR  - https://example.org/{number}"),
        format!(
            "DB  - {}",
            rng.choice(["Embase", "Scopus", "PubMed"]).unwrap()
        ),
        format!("M3  - {}", rng.choice(["Article", "Retracted"]).unwrap()),
        "SN  - 1234-5678".into(),
        "LA  - English".into(),
    ];
    let work_type = rng.choice(["JOUR", "CHAP", "THES"]).unwrap();
    let title = format!("Moss {number} {}", phrase(rng));
    let lines = some_of(rng, &lines);
    format!("TY  - {work_type}\nTI  - {title}\n{lines}ER  - \n")
}

#[test]
fn ris_out_and_in_again_keeps_every_field_and_makes_no_heading_of_a_prediction() {
    let mut rng = Rng::with_seed(14);
    let medline: String = (1..=150).map(|n| random_medline(&mut rng, n)).collect();
    let ris: String = (151..=300).map(|n| random_ris(&mut rng, n)).collect();
    let lab = export(&[("a.nbib", &medline), ("b.ris", &ris)]);
    assert_eq!(lab.read("found.ris").matches("KW  - Animals").count(), 300);
    lab.run("import articles found.ris --corpus back");

    // An article without a link gains the one to PubMed, and an empty list of types is the same as none.
    let articles = |corpus: &str| {
        lab.sql(&format!(
            "SELECT * EXCLUDE (corpus, sources) REPLACE (
                coalesce(url, 'https://pubmed.ncbi.nlm.nih.gov/' || pmid || '/') AS url,
                coalesce(publication_types, []) AS publication_types)
             FROM documents WHERE corpus = '{corpus}' ORDER BY doc_id"
        ))
    };
    let before = articles("default");
    let after = articles("back");
    assert_eq!((before.len(), after.len()), (300, 300));
    for (before, after) in before.iter().zip(&after) {
        assert_eq!(before, after);
    }
}

#[test]
fn the_export_has_the_tags_that_screening_tools_read() {
    let chapter = "TY  - CHAP\nA1  - Dam, B.\nT1  - Moss near Malmö\nVL  - 7\nSP  - 11-19\nDO  - 10.5555/c\nM3  - Retracted\nER  -\n";
    let lab = export(&[("a.ris", chapter), ("b.csv", "id,title\n77,Bog moss\n")]);
    let exported = lab.read("found.ris").replace("\r\n", "|");
    assert_mentions(
        &exported,
        &[
            "TY  - CHAP|TI  - [RETRACTED] Moss near Malmö|AU  - Dam, B.|VL  - 7|SP  - 11|EP  - 19|",
            "|DO  - 10.5555/c|",
            "|ID  - 77|",
        ],
    );
    // A table's own number is no PMID.
    assert!(!exported.contains("AN  -") && !exported.contains("pubmed"));
}

#[test]
fn rows_of_format_1_are_exported_with_the_tags_that_they_always_had() {
    let exported = Lab::of_format(1).run("export --format ris");
    let mut tags: Vec<_> = exported
        .lines()
        .filter_map(|line| Some(line.split_once("  - ")?.0))
        .collect();
    tags.sort_unstable();
    tags.dedup();
    let released = [
        "AB", "AN", "DB", "DO", "ER", "ID", "KW", "N1", "PY", "T2", "TI", "TY", "UR",
    ];
    assert!(tags.contains(&"KW") && tags.iter().all(|tag| released.contains(tag)));
    assert!(!exported.contains("MeSH headings"));
}
