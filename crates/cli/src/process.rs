//! The allocator, and the settings that libraries take only from the process as a whole.

use std::num::NonZeroUsize;

/// The system's allocator returns large blocks at once, and pays for them again in page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay`, which the bindings have no name for.
const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;
/// Longer than a step of training, which would otherwise spend a tenth of its time on fresh pages.
const PURGE_MILLISECONDS: std::ffi::c_long = 10_000;

/// Must be called before any thread is started.
#[allow(
    unsafe_code,
    reason = "polars, candle and mimalloc have no other way to be told"
)]
pub fn prepare(threads: Option<NonZeroUsize>) {
    // SAFETY: no other thread exists yet, so none can be reading the environment or the options.
    unsafe {
        libmimalloc_sys::mi_option_set(PURGE_DELAY, PURGE_MILLISECONDS);
        // Our threads each run whole pieces of work. candle's own would only spin beside them.
        std::env::set_var("CANDLE_NUM_THREADS", "1");
        if let Some(threads) = threads {
            std::env::set_var("POLARS_MAX_THREADS", threads.to_string());
        }
    }
}
