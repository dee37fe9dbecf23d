//! A scratch folder in which the program is run.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::LazyLock,
};

use serde_json::Value;
use walkdir::WalkDir;

pub const MINILM: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// The default model's folder. Tests that embed touch this first, so that it is downloaded by one.
pub static MODEL: LazyLock<PathBuf> = LazyLock::new(|| download(MINILM));

pub fn download(model: &str) -> PathBuf {
    litlabel_engine::Hub::from_variables(|name| std::env::var(name).ok())
        .model_folder(model, &litlabel_core::Silent)
        .unwrap()
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn copy_folder(from: &Path, to: &Path) {
    for entry in WalkDir::new(from).into_iter().map(Result::unwrap) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap()
        } else {
            _ = fs::copy(entry.path(), target).unwrap()
        }
    }
}

pub struct Lab {
    folder: tempfile::TempDir,
    /// The workspace, within the folder.
    pub workspace: &'static str,
}

impl Lab {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            workspace: "w",
        }
    }

    /// The workspace that a release wrote in this format.
    pub fn of_format(version: u32) -> Self {
        let lab = Self::new();
        let fixture = repository().join(format!("tests/formats/{version}"));
        copy_folder(&fixture, &lab.path(""));
        lab
    }

    pub fn copy(&self) -> Self {
        let copy = Self {
            workspace: self.workspace,
            ..Self::new()
        };
        copy_folder(&self.path(""), &copy.path(""));
        copy
    }

    /// Adds `trained`, a trained network, and `tiny`, its backbone of one narrow layer with random weights.
    pub fn add_tiny_model(&self) {
        let models = repository()
            .join("tests/formats/1/w/models")
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let network = models.min().unwrap();
        copy_folder(&network, &self.path("trained"));
        copy_folder(&network.join("member-0"), &self.path("tiny"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Cargo's library path is removed: the program must find DuckDB as it would for a user.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_litlabel"));
        command
            .current_dir(self.path(""))
            .env_remove("LD_LIBRARY_PATH")
            .env("NO_PROXY", "127.0.0.1")
            .args(arguments)
            .args(["-w", self.workspace]);
        command
    }

    /// Runs a line that is split at spaces, and returns both streams.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        succeeds(&mut self.command(&line.split(' ').collect::<Vec<_>>()))
    }

    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        fails(&mut self.command(&line.split(' ').collect::<Vec<_>>()))
    }

    /// What the line prints with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let words: Vec<_> = line.split(' ').chain(["--json"]).collect();
        let output = self.command(&words).output().unwrap();
        assert!(output.status.success(), "{}", both_streams(&output));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    pub fn sql(&self, query: &str) -> Vec<Value> {
        serde_json::from_str(&succeeds(
            &mut self.command(&["sql", query, "--format", "json"]),
        ))
        .unwrap()
    }

    /// The rows as text, with `|` between the columns.
    #[track_caller]
    pub fn rows(&self, query: &str) -> Vec<String> {
        let csv = succeeds(&mut self.command(&["sql", query, "--format", "csv"]));
        let records = csv::Reader::from_reader(csv.as_bytes()).into_records();
        records
            .map(|record| record.unwrap().iter().collect::<Vec<_>>().join("|"))
            .collect()
    }

    /// The first of a table's files below this folder of the workspace.
    #[track_caller]
    pub fn part(&self, folder: &str, table: &str) -> PathBuf {
        let files = WalkDir::new(self.path(self.workspace).join(folder)).sort_by_file_name();
        let mut paths = files.into_iter().map(|entry| entry.unwrap().into_path());
        let is_wanted = |path: &PathBuf| {
            let name = path.file_name().unwrap().to_str().unwrap();
            name.starts_with(&format!("{table}-")) && path.is_file()
        };
        paths.find(is_wanted).unwrap()
    }

    /// Every file and folder of the workspace, with each file's content.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = WalkDir::new(self.path(self.workspace))
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        paths
            .map(|path| (path.clone(), fs::read(path).unwrap_or_default()))
            .collect()
    }
}

fn both_streams(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}\n{}",
        both_streams(&output)
    );
    both_streams(&output)
}

pub fn exit_code(command: &mut Command) -> i32 {
    command.output().unwrap().status.code().unwrap()
}

/// An orderly failure: not a panic and not a signal.
#[track_caller]
pub fn fails(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        matches!(output.status.code(), Some(1..=7)),
        "{command:?}\n{}",
        both_streams(&output)
    );
    both_streams(&output)
}

#[track_caller]
pub fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}

/// Tables' rows without their borders, and with one space between words.
pub fn cells(output: &str) -> String {
    let words = |line: &str| {
        Vec::from_iter(
            line.split(|c: char| !c.is_ascii_graphic())
                .filter(|word| !word.is_empty()),
        )
        .join(" ")
    };
    output.lines().map(|line| words(line) + "\n").collect()
}
