//! Compares two releases of MeSH.

use litlabel_core::{NewDescriptor, Origin, Release};
use litlabel_store::Key;
use serde::{Deserialize, Serialize};

use crate::{
    error::Result, observer::Observer, project::Project, reports::DiffReport,
    steps::labels::compare,
};

/// Compare two releases, and link each new descriptor to its hosts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DiffSpec {
    /// The older release.
    pub old: Release,
    /// The newer release.
    pub new: Release,
}

/// A diff, and where its new descriptors came from.
#[derive(Clone, Debug, Serialize)]
pub struct DiffWithOrigins {
    /// The changes.
    pub changes: DiffReport,
    /// Every origin, also those without a descriptor.
    pub origins: Vec<OriginCount>,
}

/// The new descriptors of one origin.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct OriginCount {
    /// The origin.
    pub origin: Origin,
    /// How many have it.
    pub descriptors: u64,
}

impl Project {
    /// Stores the diff as the newer release's. The jobs that need one make it themselves.
    pub fn diff(&self, spec: &DiffSpec, observer: &dyn Observer) -> Result<DiffWithOrigins> {
        self.run(observer, |context| {
            let workspace = context.edit()?;
            let changes = compare(context, &workspace, spec.old, spec.new)?;
            let new = workspace
                .get(&Key::Diff(spec.new))?
                .rows::<NewDescriptor>()?;
            let count = |origin| OriginCount {
                origin,
                descriptors: new.iter().filter(|row| row.origin == origin).count() as u64,
            };
            Ok(DiffWithOrigins {
                changes,
                origins: Origin::ALL.map(count).into(),
            })
        })
    }
}
