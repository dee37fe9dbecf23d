//! Values that are loaded on first use.

use std::sync::{Arc, Mutex};

/// Like `OnceLock`, but loading may fail, and is then tried again on the next use.
pub(crate) struct Lazy<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Lazy<T> {
    pub fn get_or_load<E>(&self, load: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let mut slot = self.0.lock().expect("loading does not panic");
        if let Some(loaded) = &*slot {
            return Ok(loaded.clone());
        }
        Ok(slot.insert(Arc::new(load()?)).clone())
    }
}
