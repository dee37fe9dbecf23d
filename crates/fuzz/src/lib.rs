//! One fuzz target for each parser. A parser may refuse its input, but must not panic, hang or run out of memory.
//!
//! `seeds/NAME/` holds a target's first inputs, and every input that once broke it. The tests replay them.

use std::{fs, path::Path, slice};

use litlabel_core::{Descriptor, Encoder, Release, Silent, split_sentences};
use litlabel_encoder::{BertEncoder, ModelOptions};
use litlabel_ingest::{ArticleOptions, import_articles, import_mesh};
use litlabel_store::Workspace;

/// Returns whether the input was accepted.
pub type Target = Box<dyn Fn(&[u8]) -> bool + Send + Sync>;

/// The target of that name: `mesh`, `notes`, `sentences`, `checkpoint`, or a format of articles.
pub fn target(name: &str) -> Option<Target> {
    Some(match name {
        "mesh" => Box::new(|input| {
            imported(input, |workspace, files| {
                import_mesh(workspace, Release(2019), files, None, &Silent).is_ok()
            })
        }),
        "notes" => Box::new(notes),
        "sentences" => Box::new(sentences),
        "checkpoint" => Box::new(checkpoint),
        format => {
            let options = ArticleOptions {
                format: Some(format.parse().ok()?),
                ..ArticleOptions::default()
            };
            Box::new(move |input| {
                imported(input, |workspace, files| {
                    import_articles(workspace, "fuzz", files, &options, &Silent).is_ok()
                })
            })
        }
    })
}

fn imported(input: &[u8], import: impl FnOnce(&Workspace, &[std::path::PathBuf]) -> bool) -> bool {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let file = folder.path().join("input");
    fs::write(&file, input).expect("a scratch file");
    import(
        &Workspace::create(folder.path()).expect("a scratch workspace"),
        slice::from_ref(&file),
    )
}

/// Each line is an entry of previous indexing, and all together are both notes.
fn notes(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let old = Descriptor {
        ui: "D900001".into(),
        name: "Mosses".into(),
        ..Descriptor::default()
    };
    let (previous_indexing, note) = (
        text.lines().map(str::to_owned).collect(),
        Some(text.to_string()),
    );
    let new = Descriptor {
        ui: "D900002".into(),
        previous_indexing,
        public_note: note.clone(),
        history_note: note,
        ..Descriptor::default()
    };
    litlabel_mesh::compare(&[old], &[], &[new])
        .hosts
        .iter()
        .any(|host| host.host_ui.is_some())
}

fn sentences(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (sentences, visible) = (split_sentences(&text), |text: &str| {
        text.replace(char::is_whitespace, "")
    });
    // Only a section's heading, which ends in a colon, may be left out.
    assert!(text.contains(':') || visible(&sentences.concat()) == visible(&text));
    sentences.len() > 1
}

/// A network without layers needs only its embeddings, which keeps the seeds small.
fn checkpoint(input: &[u8]) -> bool {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let config = br#"{"hidden_size": 2, "intermediate_size": 2, "num_hidden_layers": 0, "num_attention_heads": 1, "max_position_embeddings": 2}"#;
    for (name, content) in [
        ("config.json", &config[..]),
        ("vocab.txt", b"[UNK]\n[CLS]\n[SEP]\n"),
        ("pytorch_model.bin", input),
    ] {
        fs::write(Path::join(folder.path(), name), content).expect("a scratch file");
    }
    BertEncoder::open("fuzz", folder.path(), &ModelOptions::default())
        .is_ok_and(|model| model.encode(&[""], &litlabel_core::Silent).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn good_seeds_are_accepted_and_bad_ones_refused_without_a_panic() {
        let entries = |folder: &Path| {
            fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
        };
        let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
        for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds")) {
            let target = target(&name(&folder)).unwrap();
            for seed in entries(&folder) {
                assert_eq!(
                    target(&fs::read(&seed).unwrap()),
                    !name(&seed).starts_with("bad-"),
                    "{}",
                    seed.display()
                );
            }
        }
    }
}
