//! Logging in through a web page's form, as a browser does.

mod form;
mod session;

pub(crate) use session::{Session, log_in};
