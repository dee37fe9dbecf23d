//! `litlabel demo`: the real commands, on files that are built in.

use std::{fs, io, path::PathBuf};

use anyhow::ensure;
use litlabel_core::Release;
use litlabel_ingest::ArticleOptions;
use litlabel_store::{EvidenceKind, Kind, Run, Workspace};

use super::{DEFAULT_NAME, import};
use crate::{
    context::Context,
    invocation,
    model::ModelArguments,
    output::{quoted, table},
};

const DEFAULT_WORKSPACE: &str = "litlabel-demo";
const PREFIX: &str = "sample-";

macro_rules! sample {
    ($name:literal) => {
        ($name, include_str!(concat!("../../sample/", $name)))
    };
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel demo
  litlabel demo -w try-it && litlabel -w try-it sql new-descriptors

The workspace is litlabel-demo unless another is named. The model (90 MB) is downloaded once.")]
pub struct Demo {
    #[command(flatten)]
    _model: ModelArguments,
}

impl Demo {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let root = context
            .named_workspace
            .clone()
            .unwrap_or(DEFAULT_WORKSPACE.into());
        let workspace = Workspace::create(&root)?;
        let imported = [workspace.list(Kind::Mesh)?, workspace.list(Kind::Corpus)?].concat();
        let mut inputs = imported.iter().flat_map(|artifact| artifact.files());
        ensure!(
            inputs.all(|input| input.starts_with(PREFIX)),
            "{} holds your own data, which the demo would replace\n  help: name another folder with `-w`",
            root.display()
        );
        context.say("This sample is model-written: its articles and identifiers are invented. The model is real.\n");

        let folder = tempfile::tempdir()?;
        let unpack = |files: &[(&str, &str)]| -> io::Result<Vec<PathBuf>> {
            let paths = files
                .iter()
                .map(|(name, text)| (folder.path().join(format!("{PREFIX}{name}")), text));
            paths
                .map(|(path, text)| fs::write(&path, text).map(|()| path))
                .collect()
        };
        let (old, new) = (Release(2018), Release(2019));
        for (release, files) in [
            (old, &[sample!("desc2018.xml"), sample!("supp2018.xml")][..]),
            (new, &[sample!("desc2019.xml")]),
        ] {
            import::add_mesh(context, &workspace, release, &unpack(files)?, None)?;
        }
        let articles = unpack(&[sample!("articles.json")])?;
        import::add_articles(
            context,
            &workspace,
            DEFAULT_NAME,
            &articles,
            &ArticleOptions::default(),
        )?;
        drop(workspace);
        // The model's options are the only ones that the demo has.
        let words = [&["backfill".into(), new.to_string()], &context.words[1..]].concat();
        invocation::parse(&words)?.run(&Context {
            named_workspace: Some(root.clone()),
            ..context.running(words)
        })?;

        let workspace = Workspace::open(&root)?;
        context.say(format_args!(
            "\n{}",
            results(&Run::open(&workspace, DEFAULT_NAME)?)?
        ));
        let root = root.to_string_lossy();
        let root = quoted(&root);
        context.say(format_args!(
            "\nNext:\n  litlabel -w {root} report --out report.html\n  litlabel -w {root} sql new-descriptors"
        ));
        Ok(())
    }
}

/// Every prediction, and beside it whether `--method match` would have made it.
fn results(run: &Run) -> anyhow::Result<comfy_table::Table> {
    let predictions = run
        .predictions(None)
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    let mut rows = Vec::new();
    for threshold in run.thresholds() {
        let mut title = format!(
            "{}\n{} of {} judged",
            threshold.name, threshold.predicted, threshold.candidates
        );
        if threshold.predicted == 0 {
            rows.push(vec![threshold.name.clone(), "none found".into()]);
        }
        for row in predictions
            .iter()
            .filter(|row| row.label == threshold.label && row.predicted)
        {
            rows.push(vec![
                std::mem::take(&mut title),
                row.doc_id.to_string(),
                format!("{:.2}", row.score),
                row.evidence_kind.map_or("", EvidenceKind::in_words).into(),
                if row.candidate && row.term.is_some() {
                    "finds it"
                } else {
                    "misses it"
                }
                .into(),
                row.evidence.clone().unwrap_or_default(),
            ]);
        }
    }
    Ok(table(
        &[
            "new descriptor",
            "article",
            "probability",
            "found by",
            "`match`",
            "evidence",
        ],
        rows,
    ))
}
