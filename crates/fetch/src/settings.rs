//! What the user decides about the network.

use std::time::Duration;

use crate::Address;

/// How to use the network.
#[derive(Clone)]
pub struct NetworkSettings {
    /// Use only what was downloaded before.
    pub offline: bool,
    /// Download again what was downloaded before.
    pub refresh: bool,
    /// How often a failed request is repeated.
    pub retries: u32,
    /// How long a connection may stay silent.
    pub timeout: Duration,
    /// A proxy for all requests. Without one, the HTTP client follows the system's settings, such
    /// as `HTTPS_PROXY` and `NO_PROXY`.
    pub proxy: Option<Address>,
}

impl Default for NetworkSettings {
    fn default() -> Self {
        Self {
            offline: false,
            refresh: false,
            retries: 5,
            timeout: Duration::from_secs(60),
            proxy: None,
        }
    }
}
