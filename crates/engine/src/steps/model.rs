//! From a model's name to a model that is ready.

use std::path::{Path, PathBuf};

use litlabel_encoder::{BertEncoder, Device, ModelOptions, Pooling};
use litlabel_store::EmbeddingCounts;

use crate::{
    context::Context,
    error::{Error, Result},
    observer::Warning,
    spec::method::ModelSpec,
    text::counted,
};

/// A model that has a short name.
struct KnownModel {
    short_name: &'static str,
    hub_name: &'static str,
    /// The pooling to use in place of what the model's files say.
    pooling: Option<Pooling>,
}

const fn known(short_name: &'static str, hub_name: &'static str) -> KnownModel {
    KnownModel {
        short_name,
        hub_name,
        pooling: None,
    }
}

const KNOWN_MODELS: [KnownModel; 7] = [
    known("minilm", "sentence-transformers/all-MiniLM-L6-v2"),
    known("minilm-l12", "sentence-transformers/all-MiniLM-L12-v2"),
    known("e5-small", "intfloat/e5-small-v2"),
    known("bert", "google-bert/bert-base-cased"),
    KnownModel {
        pooling: Some(Pooling::Setn),
        ..known("biobert", "dmis-lab/biobert-v1.1")
    },
    known("pubmedbert", "NeuML/pubmedbert-base-embeddings"),
    known("bioformer", "bioformers/bioformer-8L"),
];

/// The E5 models were trained with a prefix before every text, and none of their files says so.
const E5_NAMES: [&str; 3] = ["e5-small", "e5-base", "e5-large"];
/// The one for texts that are compared with each other.
const E5_PREFIX: &str = "query: ";

/// A model whose files are on disk.
pub(crate) struct LocatedModel {
    /// Its name on the hub, or its folder as the user wrote it.
    pub name: String,
    pub folder: PathBuf,
    pub usual_pooling: Option<Pooling>,
}

/// The absolute folder of a model that is not from the hub. See [`ModelSpec`] for the arguments.
pub(crate) fn own_folder(name: &str, stored_folder: Option<&Path>) -> Option<PathBuf> {
    let mut folders = stored_folder.into_iter().chain([Path::new(name)]);
    let folder = folders.find(|folder| folder.is_dir())?;
    std::path::absolute(folder).ok()
}

/// Finds a model, and downloads it if need be.
pub(crate) fn locate(
    context: Context<'_>,
    name: &str,
    stored_folder: Option<&Path>,
) -> Result<LocatedModel> {
    // A shell's completion adds the slash, which should not make it another model.
    let name = match name.trim_end_matches('/') {
        "" => name,
        trimmed => trimmed,
    };
    if let Some(folder) = own_folder(name, stored_folder) {
        return Ok(LocatedModel {
            name: name.into(),
            folder,
            usual_pooling: None,
        });
    }
    // A name such as `models/bio` must not be sent to the hub because its folder has gone.
    if let Some(folder) = stored_folder {
        let problem = format!("the model's folder {} is gone", folder.display());
        return Err(Error::refused(problem));
    }
    let known = KNOWN_MODELS
        .iter()
        .find(|known| known.short_name.eq_ignore_ascii_case(name));
    let name = known.map_or(name, |known| known.hub_name);
    Ok(LocatedModel {
        name: name.into(),
        folder: context.project.hub.model_folder(name, context.progress())?,
        usual_pooling: known.and_then(|known| known.pooling),
    })
}

pub(crate) fn open_device(name: &str) -> Result<Device> {
    Device::open(name).map_err(|error| Error::refused(&error).advising(error.advice()))
}

pub(crate) fn open_model(context: Context<'_>, spec: &ModelSpec) -> Result<BertEncoder> {
    let device = open_device(&spec.device)?;
    let model = locate(context, &spec.name, spec.folder.as_deref())?;
    let options = ModelOptions {
        pooling: spec.pooling.or(model.usual_pooling),
        lowercase: spec.lowercase,
        prefix: is_e5(&model.folder).then(|| E5_PREFIX.into()),
        precision: spec.precision.unwrap_or(device.fastest_precision()),
        device,
    };
    Ok(BertEncoder::open(&model.name, &model.folder, &options)?)
}

/// Goes by the name of the model's folder, which in the hub's cache is `NAME/snapshots/COMMIT`.
fn is_e5(folder: &Path) -> bool {
    let snapshots = folder
        .parent()
        .filter(|parent| parent.ends_with("snapshots"));
    let named_folder = snapshots.and_then(Path::parent).unwrap_or(folder);
    let name = named_folder.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    E5_NAMES.iter().any(|e5| name.contains(e5))
}

pub(crate) fn warn_of_truncation(context: Context<'_>, counts: EmbeddingCounts) {
    if counts.truncated > 0 {
        context.observer.warn(Warning::new(format!(
            "{} had to be cut at the model's length limit",
            counted(counts.truncated, "text")
        )));
    }
}
