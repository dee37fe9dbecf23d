//! How results reach people: tables, numbers, spreadsheet cells and files.

use std::{
    borrow::Cow,
    fmt::Display,
    fs::File,
    io::{self, BufWriter, IsTerminal, Write},
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, ensure};
use comfy_table::{ContentArrangement, Table, presets::UTF8_FULL_CONDENSED};
use indicatif::HumanCount;

/// The width of tables that do not go to a terminal.
const PAGE_WIDTH: u16 = 140;

static WROTE_DATA: AtomicBool = AtomicBool::new(false);

/// Whether [`write_to`] has used standard output, so that nothing else may.
pub fn has_written_data() -> bool {
    WROTE_DATA.load(Ordering::Relaxed)
}

/// Prints to standard error, and does not mind if that is closed.
pub fn notice(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// `1 article`, `1,204 articles`.
pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        HumanCount(count),
        if count == 1 { "" } else { "s" }
    )
}

/// A table that wraps its cells to the terminal's width. Control characters in them are not passed on.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Table {
    let printable = |cell: &str| cell.replace(|c: char| c.is_control() && c != '\n', " ");
    let mut table = Table::new();
    table
        .load_preset(UTF8_FULL_CONDENSED)
        .set_content_arrangement(ContentArrangement::Dynamic);
    if table.width().is_none_or(|width| width == 0) {
        table.set_width(PAGE_WIDTH);
    }
    table.set_header(header.iter().map(|name| printable(name)));
    table.add_rows(
        rows.into_iter()
            .map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()),
    );
    table
}

/// A word as a shell would have to be given it.
pub fn quoted(word: &str) -> Cow<'_, str> {
    let plain = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./=:,%+@".contains(c));
    if plain {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

/// Text for a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula.
pub fn as_text(cell: &str) -> Cow<'_, str> {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

/// Refuses to pour Parquet into a terminal.
pub fn check_takes_parquet(path: Option<&Path>) -> anyhow::Result<()> {
    let to_terminal = path.is_none_or(|path| path == "-") && io::stdout().is_terminal();
    ensure!(
        !to_terminal,
        "Parquet is not text\n  help: name a file with `--out`"
    );
    Ok(())
}

/// Writes to standard output, or to a file that appears only once it is complete.
pub fn write_to<T>(
    path: Option<&Path>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let buffered = |out: &mut (dyn Write + Send)| {
        let mut out = BufWriter::new(out);
        let result = write(&mut out)?;
        out.flush()?;
        Ok(result)
    };
    let Some(path) = path.filter(|&path| path != "-") else {
        WROTE_DATA.store(true, Ordering::Relaxed);
        return buffered(&mut io::stdout());
    };
    let to_file = || {
        // A device or a pipe must not be replaced, and a link leads to the file to replace.
        if path.exists() && !path.is_file() {
            return buffered(&mut File::create(path)?);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().context("it has no folder")?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let result = buffered(file.as_file_mut())?;
        file.as_file().sync_all()?;
        Ok(file
            .persist(&path)
            .map(|_| result)
            .map_err(|failure| failure.error)?)
    };
    to_file().with_context(|| format!("cannot write {}", path.display()))
}
