//! `status`, `clean`, settings, and what scripts rely on.

use std::fs::File;

use serde_json::Value;

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions, exit_code, succeeds},
};

fn articles() -> Lab {
    let lab = Lab::new();
    lab.write(
        "a.json",
        bioasq(&[
            ("1", "On peat moss in bogs.", &["Mosses"]),
            ("2", "On ferns in woods.", &["Mosses"]),
        ]),
    );
    lab.run("import articles a.json");
    lab
}

#[test]
fn status_leads_from_step_to_step() {
    let lab = articles();
    assert_mentions(
        &lab.run("status"),
        &["2 articles", "litlabel -w w import mesh"],
    );
    import_mosses(&lab);
    assert_mentions(&lab.run("status"), &["litlabel -w w backfill 2019\n"]);
    lab.run("backfill 2019 --method match --run it's");
    assert_mentions(
        &lab.run("status"),
        &["2 scores by match", r"report --run 'it'\''s'"],
    );
    lab.write("other.xml", release(&[descriptor("D900001", "Mosses", "")]));
    lab.run("import mesh --release 2018 other.xml");
    assert_mentions(
        &lab.run("status"),
        &[
            "stale, by a change in MeSH 2018",
            "diff 2018 2019",
            r"backfill 2019 --run 'it'\''s' --method match",
        ],
    );
}

#[test]
fn clean_frees_leftovers_and_the_cache_but_no_verdict_model_or_strange_file() {
    let lab = articles();
    import_mosses(&lab);
    lab.add_tiny_model();
    lab.write("sheet.csv", "label,doc_id,verdict\nD900003,2,yes\n");
    for line in [
        "backfill 2019 --model tiny",
        "review import sheet.csv",
        "predict --from trained --run trained",
    ] {
        lab.run(line);
    }
    for name in [
        "notes.txt",
        "receipt-taxi.pdf",
        "partial-results.txt",
        "scores-mine.parquet",
    ] {
        lab.write(&format!("w/runs/default/{name}"), "mine");
        lab.write(&format!("w/runs/mine/{name}"), "mine");
    }
    let (before, results) = (lab.snapshot(), lab.run("export"));
    lab.write("w/runs/default/partial-abc", "left");
    assert_mentions(&lab.run("clean --dry-run"), &["Would free 4 B in 1 file"]);
    lab.run("clean");
    assert!(lab.snapshot() == before);
    lab.run("clean --cache");
    assert_eq!(
        lab.rows("SELECT (SELECT count(*) FROM sentences), (SELECT count(*) FROM verdicts)"),
        ["0|1"]
    );
    assert_eq!(
        (lab.run("export"), lab.read("w/runs/default/notes.txt")),
        (results, "mine".into())
    );
    assert_mentions(&lab.run("status --verify"), &["model linear-"]);
}

#[test]
fn a_settings_file_gives_defaults_and_an_unknown_key_is_an_error() {
    let lab = articles();
    import_mosses(&lab);
    lab.write(
        "litlabel.toml",
        "\u{feff}quiet = true\r\n[backfill]\r\nmethod = 'match'\r\nrun = 'mine'\r\n",
    );
    assert!(!lab.run("backfill 2019").contains("Run"));
    lab.run("backfill 2019 --run typed");
    assert_eq!(
        lab.rows("SELECT run, method FROM thresholds ORDER BY 1"),
        ["mine|match", "typed|match"]
    );
    for (text, phrase) in [
        ("[backfill]\nmethd = 'zsl'", "no option `methd`"),
        ("run = 'a'", "[backfill]"),
        ("[backfil]", "no command"),
        ("a = ", "line 1"),
    ] {
        lab.write("litlabel.toml", text);
        assert_mentions(&lab.fails("status"), &["litlabel.toml", phrase]);
    }
}

#[test]
fn scripts_get_json_and_an_exit_code_for_each_kind_of_failure() {
    let lab = articles();
    let summary: Value = lab.run("import articles a.json --json").parse().unwrap();
    assert_eq!(
        (
            &summary["results"][0]["counts"]["live"],
            &summary["results"][0]["unchanged"]
        ),
        (&2.into(), &true.into())
    );
    assert_eq!(summary["report"]["read"]["records"], 2);
    assert_eq!(lab.run("import articles a.json --quiet"), "");
    let failure: Value =
        serde_json::from_slice(&lab.command(&["export", "--json"]).output().unwrap().stdout)
            .unwrap();
    assert_eq!(failure["exit_code"], 4);
    for (line, code) in [
        ("diff 2019 2018", 1),
        ("diff", 2),
        ("import articles absent", 3),
        ("backfill 2019", 4),
        ("fetch hoc --offline", 7),
    ] {
        assert_eq!(
            exit_code(&mut lab.command(&Vec::from_iter(line.split(' ')))),
            code,
            "{line}"
        );
    }
    assert_mentions(&lab.run("completions bash"), &["backfill", "--dry-run"]);
    let help = |variable| {
        succeeds(
            lab.command(&["--help"])
                .env("CLICOLOR_FORCE", "1")
                .env(variable, "1"),
        )
    };
    assert!(help("OTHER").contains('\x1b') && !help("NO_COLOR").contains('\x1b'));
}

#[test]
fn a_result_that_cannot_be_written_is_a_failure() {
    let lab = articles();
    import_mosses(&lab);
    lab.run("backfill 2019 --method match");
    for line in [
        "status",
        "status --json",
        "sql --list",
        "sql new-descriptors",
        "export",
        "review precision",
        "backfill 2019 --method match --dry-run",
        "completions bash",
    ] {
        let full_disk = File::create("/dev/full").unwrap();
        let words: Vec<_> = line.split(' ').collect();
        assert_eq!(
            exit_code(lab.command(&words).stdout(full_disk)),
            1,
            "{line}"
        );
    }
}

#[test]
fn the_command_that_status_suggests_makes_the_same_run_again() {
    let lab = articles();
    import_mosses(&lab);
    lab.add_tiny_model();
    let lines = [
        "backfill 2019 --since 2018 --label D900003 --run a --method lws --threshold=-0.5 --window 2 --budget 30% --model tiny --pooling cls",
        "classify 2019 --run b --min-precision 0.8 --model tiny --lowercase false --precision f32",
        "dataset 2019 --ratio 1:2 --seed 7 --human-only --name c",
    ];
    for line in lines {
        lab.run(line);
    }
    lab.write(
        "b.json",
        bioasq(&[("3", "On more peat moss.", &["Mosses"])]),
    );
    lab.run("import articles b.json");
    let status = lab.run("status");
    for line in lines {
        assert_mentions(&status, &[&format!("litlabel -w w {line}\n")]);
    }
}
