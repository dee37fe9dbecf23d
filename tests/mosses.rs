//! A model-written corpus on three topics, one of which is the new descriptor Peat Moss.

use std::sync::LazyLock;

use crate::{
    fixtures::*,
    harness::{Lab, MODEL},
};

const TOPICS: [(&str, &str); 3] = [
    ("Peat moss", "holds water in acid bogs"),
    ("Desert moss", "dries out on hot sand"),
    ("A rat", "presses levers for food"),
];

pub fn title(topic: usize, number: u32) -> String {
    format!("{} {} at site {number}.", TOPICS[topic].0, TOPICS[topic].1)
}

/// Of each topic, articles 100, 200 or 300 and up are old, and those from 150, 250 or 350 new and fully indexed.
pub fn mosses() -> Lab {
    LazyLock::force(&MODEL);
    let lab = Lab::new();
    import_mosses(&lab);
    let mut records = Vec::new();
    for (topic, (old, new)) in [
        ("D900001", "D900003"),
        ("D900001", "D900001"),
        ("D900002", "D900002"),
    ]
    .into_iter()
    .enumerate()
    {
        let (first, count) = (100 * (topic as u32 + 1), [6, 18, 24][topic]);
        records.extend(
            (first..first + count).map(|pmid| citation(pmid, &title(topic, pmid), 2010, &[old])),
        );
        records.extend(
            (first + 50..first + 50 + count)
                .map(|pmid| citation(pmid, &title(topic, pmid), 2020, &[new])),
        );
    }
    lab.write("a.xml", pubmed(&records));
    lab.run("import articles a.xml");
    lab
}

pub const PEAT: [&str; 6] = ["100", "101", "102", "103", "104", "105"];

pub fn predicted(lab: &Lab) -> Vec<String> {
    lab.rows("SELECT doc_id FROM predictions WHERE predicted AND run = 'default' ORDER BY 1")
}
