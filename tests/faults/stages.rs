//! Every stage that writes, each with the workspace before it and the rows after an undisturbed run.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
    time::{Duration, Instant},
};

use litlabel_store::catalog;

use crate::{fixtures::*, harness::Lab};

const LINES: [&str; 19] = [
    "import mesh --release 2019 new.xml",
    "import articles a.xml b.xml",
    "import articles update.xml",
    "import labels labels.csv",
    "diff 2018 2019",
    "dataset 2019",
    "embed --model tiny",
    "backfill 2019 --model tiny",
    "classify --dataset 2019 --method wsl-tfidf --model tiny --run set",
    "eval --run set",
    "backtest --method zsl --model tiny",
    "review import sheet.csv",
    "review import second.csv --no-refit",
    "review undo --change 2 --no-refit",
    "import articles coded.csv --corpus coded",
    "train --corpus coded --method tfidf --run words",
    "train --corpus coded --method linear --model tiny --epochs 2 --checkpoint-every 0 --run network",
    "predict --corpus coded --run network",
    "clean --cache",
];

/// The count and the hash of each table's rows, in groups that must change together.
pub type State = BTreeMap<String, Vec<String>>;

pub struct Stage {
    pub line: &'static str,
    pub before: Lab,
    pub old: State,
    pub new: State,
    pub duration: Duration,
}

pub fn state(lab: &Lab) -> State {
    let digests = catalog().into_iter().map(|table| {
        let (group, rows) = match table.name {
            "metrics" => (
                "Measures".into(),
                "FROM stored.metrics WHERE metric <> 'seconds'".into(),
            ),
            "gold" => ("Measures".into(), "FROM stored.gold".into()),
            "epochs" => (
                "Run".into(),
                "SELECT * EXCLUDE seconds FROM stored.epochs".into(),
            ),
            name @ ("verdicts" | "verdict_history") => (
                "Verdicts".into(),
                format!("SELECT * EXCLUDE decided_at FROM stored.{name}"),
            ),
            name => (format!("{:?}", table.kind), format!("FROM stored.{name}")),
        };
        format!(
            "SELECT '{group}', '{}', count(*), sum(hash(t)) FROM ({rows}) t",
            table.name
        )
    });
    let mut state = State::new();
    for row in lab.rows(&(Vec::from_iter(digests).join(" UNION ALL ") + " ORDER BY ALL")) {
        state
            .entry(row.split('|').next().unwrap().into())
            .or_default()
            .push(row);
    }
    let models = lab
        .path("w/models")
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    state.insert(
        "Models".into(),
        BTreeSet::from_iter(models.filter(|name| !name.ends_with(".partial")))
            .into_iter()
            .collect(),
    );
    state
}

fn inputs() -> Lab {
    let lab = Lab::new();
    let placed = |ui, name, place| {
        descriptor(
            ui,
            name,
            &format!("<TreeNumberList><TreeNumber>{place}</TreeNumber></TreeNumberList>"),
        )
    };
    let old = [
        placed("D900001", "Mosses", "B01"),
        placed("D900002", "Rats", "B02"),
        placed("D900004", "Desert Moss", "B01.1"),
    ];
    lab.write("old.xml", release(&old));
    lab.write(
        "new.xml",
        release(
            &[
                &old[..],
                &[descriptor(
                    "D900003",
                    "Peat Moss",
                    &previously("Mosses (1966-2018)"),
                )],
            ]
            .concat(),
        ),
    );
    let topics = [
        ("Peat moss", "D900001"),
        ("Ferns and moss", "D900001"),
        ("Rats", "D900002"),
        ("Desert moss", "D900004"),
        ("Mice", "D900002"),
    ];
    let article = |pmid: u32| {
        let ((topic, heading), is_new) = (topics[pmid as usize % 5], pmid.is_multiple_of(3));
        let heading = if is_new && pmid.is_multiple_of(5) {
            "D900003"
        } else {
            heading
        };
        citation(
            pmid,
            &format!("{topic} at site {pmid}."),
            if is_new { 2020 } else { 2010 },
            &[heading],
        )
    };
    for (name, pmids) in [
        ("a.xml", 1..150),
        ("b.xml", 150..300),
        ("update.xml", 290..320),
    ] {
        lab.write(name, pubmed(&Vec::from_iter(pmids.map(article))));
    }
    lab.write("labels.csv", "name\nPeat Moss\n");
    lab.write(
        "sheet.csv",
        "label,doc_id,verdict\nD900003,5,yes\nD900003,1,no\n",
    );
    lab.write(
        "second.csv",
        "label,doc_id,verdict\nD900003,5,no\nD900003,10,yes\n",
    );
    let rows: String = (0..40)
        .map(|id| format!("{id},{0} in plot {id}.,{0}\n", topics[id % 5].0))
        .collect();
    lab.write("coded.csv", format!("id,text,label\n{rows}"));
    lab.add_tiny_model();
    lab.run("import mesh --release 2018 old.xml");
    lab
}

/// Each begins with the workspace that the one before it left.
pub static STAGES: LazyLock<Vec<Stage>> = LazyLock::new(|| {
    let lab = inputs();
    LINES.map(|line| Stage::run(&lab, line)).into()
});

/// The first write to a workspace of format 1.
pub static MIGRATION: LazyLock<Stage> = LazyLock::new(|| {
    let lab = Lab::of_format(1);
    lab.write("labels.csv", "name\nFerns\n");
    Stage::run(&lab, "import labels labels.csv --name more")
});

pub fn stages_and_migration() -> Vec<&'static Stage> {
    STAGES.iter().chain([&*MIGRATION]).collect()
}

impl Stage {
    fn run(lab: &Lab, line: &'static str) -> Self {
        let before = lab.copy();
        let old = state(lab);
        let start = Instant::now();
        lab.run(line);
        let duration = start.elapsed();
        let new = state(lab);
        assert!(old != new, "`{line}` writes nothing");
        Self {
            line,
            before,
            old,
            new,
            duration,
        }
    }

    pub fn command(&self, lab: &Lab) -> std::process::Command {
        lab.command(&Vec::from_iter(self.line.split(' ')))
    }

    /// Embeddings are a cache, which grows a part at a time.
    pub fn assert_old_or_new(&self, found: &State) {
        for (group, rows) in found
            .iter()
            .filter(|(group, _)| !["Sentences", "Phrases"].contains(&group.as_str()))
        {
            assert!(
                *rows == self.old[group] || *rows == self.new[group],
                "`{}` left {rows:?}",
                self.line
            );
        }
    }

    /// The workspace is whole, and the same command ends as if nothing had happened.
    pub fn assert_recovers(&self, lab: &Lab) {
        lab.run("status --verify");
        let found = state(lab);
        self.assert_old_or_new(&found);
        // A change can be undone only once.
        if !(self.line.starts_with("review undo") && found == self.new) {
            lab.run(self.line);
        }
        assert_eq!(state(lab), self.new, "{}", self.line);
    }
}
