//! What kind of failure an error is, for scripts. `docs/commands.md` lists the codes.

use std::{error::Error, io};

use litlabel_classify::ClassifyError;
use litlabel_dataset::DatasetError;
use litlabel_eval::EvalError;
use litlabel_fetch::{FetchError, HubError};
use litlabel_ingest::IngestError;
use litlabel_litmc::TrainError;
use litlabel_mesh::MeshError;
#[cfg(feature = "sql")]
use litlabel_query::QueryError;
use litlabel_store::StoreError;

const OTHER: u8 = 1;
/// As clap has it.
pub const USAGE: u8 = 2;
const BAD_INPUT: u8 = 3;
const MISSING: u8 = 4;
const BUSY: u8 = 5;
const DAMAGED: u8 = 6;
const NETWORK: u8 = 7;

type Cause<'a> = &'a (dyn Error + 'static);

pub fn exit_code(error: &anyhow::Error) -> u8 {
    error.chain().find_map(code_of).unwrap_or(OTHER)
}

fn code_of(cause: Cause<'_>) -> Option<u8> {
    // A stage's error stands in for the store's, which the chain therefore skips.
    macro_rules! look_inside {
        ($($kind:ident),*) => {$(
            if let Some($kind::Store(inner)) = cause.downcast_ref() {
                return code_of(inner);
            }
        )*};
    }
    look_inside!(
        ClassifyError,
        DatasetError,
        EvalError,
        IngestError,
        MeshError,
        TrainError
    );
    #[cfg(feature = "sql")]
    look_inside!(QueryError);
    if let Some(ClassifyError::Sample(inner)) = cause.downcast_ref() {
        return code_of(&**inner);
    }
    match cause.downcast_ref() {
        Some(
            StoreError::NoWorkspace(_)
            | StoreError::Missing { .. }
            | StoreError::NoDescriptors(_)
            | StoreError::Unprepared(_),
        ) => Some(MISSING),
        Some(StoreError::Busy(_) | StoreError::BeingRead(_)) => Some(BUSY),
        Some(StoreError::Damaged { .. } | StoreError::NewerFormat { .. }) => Some(DAMAGED),
        _ if matches!(cause.downcast_ref(), Some(TrainError::Damaged { .. })) => Some(DAMAGED),
        _ if cause.is::<IngestError>() => Some(BAD_INPUT),
        _ => (cause.is::<FetchError>() || cause.is::<HubError>()).then_some(NETWORK),
    }
}

/// A reader such as `head` has seen enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let kind = match cause.downcast_ref::<csv::Error>().map(csv::Error::kind) {
            Some(csv::ErrorKind::Io(error)) => Some(error.kind()),
            _ => cause.downcast_ref::<io::Error>().map(io::Error::kind),
        };
        kind == Some(io::ErrorKind::BrokenPipe)
    })
}
