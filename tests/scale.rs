//! What a large job relies on: the budget, small updates, and tasks.

use std::process::Stdio;

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions, exit_code},
};

/// One in ten is about peat moss.
fn article(pmid: u32) -> String {
    let topic = [
        "Peat moss in bogs",
        "Spores in the desert",
        "Growth on stone walls",
    ][(pmid % 10).min(2) as usize];
    citation(
        pmid,
        &format!("{topic} at site {pmid}."),
        2010,
        &["D900001"],
    )
}

fn mosses(files: &[std::ops::Range<u32>]) -> Lab {
    let lab = Lab::new();
    import_mosses(&lab);
    lab.add_tiny_model();
    for (number, pmids) in files.iter().enumerate() {
        lab.write(
            &format!("files/{number}.xml"),
            pubmed(&Vec::from_iter(pmids.clone().map(article))),
        );
    }
    lab
}

#[test]
fn the_budget_embeds_the_likeliest_and_says_what_it_passed_over() {
    let lab = mosses(&[1..51, 51..101]);
    lab.run("import articles files");
    assert_mentions(
        &lab.run("backfill 2019 --model tiny --budget 20 --dry-run"),
        &["100 pairs", "1 label over the budget", "Time:", "Disk:"],
    );
    assert_eq!(
        lab.rows("SELECT (SELECT count(*) FROM sentences) + (SELECT count(*) FROM thresholds)"),
        ["0"]
    );
    assert_mentions(
        &lab.run("backfill 2019 --model tiny --budget 20 --method zsl"),
        &["passed over 80 pairs"],
    );
    assert_eq!(
        lab.rows("SELECT count(*), count_if(text LIKE 'Peat%') FROM sentences"),
        ["20|10"]
    );
    lab.run("backfill 2019 --model tiny --budget 5%");
    let best = "SELECT count_if(predicted AND doc_id LIKE '%0') FROM (FROM predictions ORDER BY score DESC LIMIT 10)";
    assert_eq!(lab.rows(best), ["10"]);
    assert!(lab.rows("passed-over")[0].starts_with("default|default|Peat Moss|100|95|"));
}

#[test]
fn an_update_scores_its_own_citations_alone_until_the_corpus_has_grown_by_a_tenth() {
    let lab = mosses(&[1..101, 101..200]);
    lab.run("import articles files/0.xml");
    lab.run("backfill 2019 --model tiny");
    let others = || {
        lab.rows("SELECT doc_id, score FROM predictions WHERE doc_id::INT BETWEEN 3 AND 100 ORDER BY ALL")
    };
    let before = others();
    let deletion = "<DeleteCitation><PMID>2</PMID></DeleteCitation>".into();
    lab.write(
        "update.xml",
        pubmed(&[
            citation(1, "Peat moss after all.", 2010, &["D900001"]),
            article(500),
            deletion,
        ]),
    );
    lab.run("import articles update.xml");
    assert_mentions(
        &lab.run("status"),
        &[
            "stale, by a change in corpus `default`",
            "backfill 2019 --model tiny",
        ],
    );
    assert_mentions(
        &lab.run("backfill 2019 --model tiny"),
        &[
            "Embedded 2 texts",
            "Scored 2 articles, and kept the scores of 98",
        ],
    );
    assert_eq!(
        lab.rows(
            "SELECT doc_id, predicted FROM predictions WHERE doc_id IN ('1', '2', '500') ORDER BY 1"
        ),
        ["1|true", "500|true"]
    );
    assert_eq!(others(), before);
    lab.run("import articles files/1.xml");
    assert!(
        !lab.run("backfill 2019 --model tiny")
            .contains("kept the scores")
            && others() != before
    );
}

#[test]
fn no_result_depends_on_the_number_of_tasks_or_threads() {
    let mut rng = fastrand::Rng::with_seed(0);
    let lines = [
        "import articles files",
        "backfill 2019 --model tiny --budget 30",
        "classify 2019 --model tiny --method wsl-embedding --run weak",
        "embed --model tiny --precision f32",
        "predict --from trained --run trained",
    ];
    let results = [0, 2, rng.usize(3..7)].map(|count| {
        let lab = mosses(&[1..30, 30..45, 40..90, 90..91]);
        for line in lines {
            let task = |number| {
                lab.command(&Vec::from_iter(
                    format!(
                        "{line} --task {number}/{count} --threads {}",
                        1 + number % 3
                    )
                    .split(' '),
                ))
            };
            // The last task is left out, as if it had failed.
            for numbers in [0..count.min(1), 1..count] {
                let tasks = Vec::from_iter(numbers.map(|number| {
                    task(number)
                        .stdout(Stdio::null())
                        .stderr(Stdio::null())
                        .spawn()
                        .unwrap()
                }));
                assert!(
                    tasks
                        .into_iter()
                        .all(|mut task| task.wait().unwrap().success()),
                    "{line}"
                );
            }
            lab.run(&format!("{line} --threads {}", rng.usize(1..5)));
        }
        ["predictions", "sentences", "documents"]
            .map(|view| lab.rows(&format!("FROM {view} ORDER BY ALL")))
    });
    assert!(results[0] == results[1] && results[0] == results[2]);
}

#[test]
fn gathering_repeats_no_tasks_work_and_a_task_needs_its_preparation() {
    let lab = mosses(&[1..11, 11..31]);
    lab.run("import articles files");
    let line = "backfill 2019 --model tiny --method zsl";
    lab.run("backfill 2019 --method match");
    assert_mentions(&lab.fails(&format!("{line} --task 1/2")), &["--task 0/N"]);
    for (task, embedded) in [
        (" --task 0/2", 1),
        (" --task 2/2", 20),
        (" --task 1/2", 10),
        ("", 0),
    ] {
        assert_mentions(
            &lab.run(&format!("{line}{task}")),
            &[&format!("Embedded {embedded} text")],
        );
    }
    assert_eq!(lab.rows("SELECT count(*) FROM sentences"), ["30"]);
    assert_eq!(exit_code(&mut lab.command(&["embed", "--task", "3/2"])), 2);
}

#[test]
#[cfg(not(feature = "cuda"))]
fn a_device_or_a_precision_that_is_not_there_is_named() {
    let lab = mosses(&[1..2, 2..3]);
    lab.run("import articles files");
    assert_mentions(
        &lab.fails("embed --model tiny --device cuda"),
        &["built without cuda", "GPU=cuda"],
    );
    assert_mentions(
        &lab.fails("embed --model tiny --precision f16"),
        &["int8 and f32"],
    );
}
