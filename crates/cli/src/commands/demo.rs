//! `litlabel demo`: the real jobs, on files that are built in.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::ensure;
use comfy_table::Table;
use litlabel_engine::{
    BackfillSpec, EvidenceKind, ImportArticlesSpec, ImportMeshSpec, LabelSource, Prediction,
    PredictionsReport, PredictionsSpec, Release,
};

use super::{import, scoring::print_scoring};
use crate::{context::Context, options::model::ModelOptions, show::text::table};

pub const DEFAULT_WORKSPACE: &str = "litlabel-demo";
/// Begins the names under which the sample is imported, and so tells it from a user's own files.
const SAMPLE_PREFIX: &str = "sample-";
const OLD_RELEASE: Release = Release(2018);
const NEW_RELEASE: Release = Release(2019);

struct SampleFile {
    name: &'static str,
    text: &'static str,
}

macro_rules! sample {
    ($name:literal) => {
        SampleFile {
            name: $name,
            text: include_str!(concat!("../../sample/", $name)),
        }
    };
}

const OLD_MESH: [SampleFile; 2] = [sample!("desc2018.xml"), sample!("supp2018.xml")];
const NEW_MESH: [SampleFile; 1] = [sample!("desc2019.xml")];
const ARTICLES: [SampleFile; 1] = [sample!("articles.json")];

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel demo
  litlabel demo -w try-it && litlabel -w try-it sql new-descriptors

The workspace is litlabel-demo unless another is named. The model (90 MB) is downloaded once.")]
pub struct Demo {
    #[command(flatten)]
    model: ModelOptions,
}

impl Demo {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Context {
            project, console, ..
        } = context;
        let imported = project.imported_files()?;
        ensure!(
            imported.iter().all(|name| is_of_sample(name)),
            "{} holds your own data, which the demo would replace\n  help: name another folder with `-w`",
            project.root().display()
        );
        console.say(
            "This sample is model-written: its articles and identifiers are invented. The model is \
             real.\n",
        );
        import_sample(context)?;

        let mut spec = BackfillSpec::new(LabelSource::release(NEW_RELEASE));
        spec.method.model = self.model.spec();
        let report = project.backfill(&spec, console)?;
        console.record_report(&report);
        print_scoring(console, &report)?;

        let found = project.predictions(&PredictionsSpec::default(), console)?;
        console.say(format!("\n{}", predictions_table(&found)));
        console.say(format!(
            "\nNext:\n  {}\n  {}",
            context.command_line(&["report", "--out", "report.html"]),
            context.command_line(&["sql", "new-descriptors"]),
        ));
        Ok(())
    }
}

fn is_of_sample(imported_name: &str) -> bool {
    let mut files = OLD_MESH.iter().chain(&NEW_MESH).chain(&ARTICLES);
    files.any(|file| imported_name.strip_prefix(SAMPLE_PREFIX) == Some(file.name))
}

fn import_sample(context: &Context) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let old = ImportMeshSpec::new(OLD_RELEASE, unpack(&OLD_MESH, folder)?);
    import::mesh::import(context, &old)?;
    let new = ImportMeshSpec::new(NEW_RELEASE, unpack(&NEW_MESH, folder)?);
    import::mesh::import(context, &new)?;
    let articles = ImportArticlesSpec::new(unpack(&ARTICLES, folder)?);
    import::articles::import(context, &articles, None)
}

fn unpack(files: &[SampleFile], folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for file in files {
        let path = folder.join(format!("{SAMPLE_PREFIX}{}", file.name));
        fs::write(&path, file.text)?;
        paths.push(path);
    }
    Ok(paths)
}

/// Every prediction, and beside it whether `--method match` would have made it.
fn predictions_table(found: &PredictionsReport) -> Table {
    let mut rows = Vec::new();
    for label in &found.thresholds {
        if label.predicted == 0 {
            rows.push(vec![label.name.clone(), "none found".into()]);
        }
        let name = &label.name;
        // Only a label's first row has it.
        let mut title = format!("{name}\n{} of {} judged", label.predicted, label.candidates);
        for row in &found.predictions {
            if row.predicted && row.label == label.label {
                rows.push(prediction_row(std::mem::take(&mut title), row));
            }
        }
    }
    let header = [
        "new descriptor",
        "article",
        "probability",
        "found by",
        "`match`",
        "evidence",
    ];
    table(&header, rows)
}

fn prediction_row(title: String, row: &Prediction) -> Vec<String> {
    let probability = row.score.map(|score| format!("{score:.2}"));
    let match_finds_it = row.candidate && row.term.is_some();
    vec![
        title,
        row.doc_id.to_string(),
        probability.unwrap_or_default(),
        row.evidence_kind.map_or("", EvidenceKind::in_words).into(),
        if match_finds_it {
            "finds it"
        } else {
            "misses it"
        }
        .into(),
        row.evidence.clone().unwrap_or_default(),
    ]
}
