//! The standard streams.

use std::{
    fmt::Display,
    fs,
    io::{self, IsTerminal, Write},
    path::Path,
};

use anyhow::ensure;

/// The path that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// Unlike `eprintln!`, it does not mind if standard error is closed.
pub fn print_to_stderr(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// A file's text, or standard input's, without a byte order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    let text = if path == STANDARD_STREAM {
        io::read_to_string(io::stdin())?
    } else {
        fs::read_to_string(path)?
    };
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// Refuses to pour a format such as Parquet into a terminal.
pub fn check_takes_binary(format: &str, path: Option<&Path>) -> anyhow::Result<()> {
    let is_stdout = path.is_none_or(|path| path == STANDARD_STREAM);
    ensure!(
        !(is_stdout && io::stdout().is_terminal()),
        "{format} is not text\n  help: name a file with `--out`"
    );
    Ok(())
}
