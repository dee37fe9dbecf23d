//! Imports MeSH. A release holds one file each of descriptors, supplementary records and qualifiers.

mod records;

use std::{
    collections::{BTreeMap, HashSet},
    io::BufRead,
    path::PathBuf,
};

use litlabel_core::{Advice, Progress, Release, Ui};
use litlabel_store::{
    Artifact, Counts, Draft, Fingerprint, Key, Shard, ShardWriter, Summary, Table, Workspace,
};

use crate::{
    encoding::Encoding,
    error::{IngestError, ReadError},
    import::{Import, abandon, fingerprint_of_keys},
    input::{DataFile, read_inputs},
    xml::{Element, XmlRecords},
};

/// Raise this when the same file would give other rows, so that it is read again.
const READER_VERSION: u32 = 2;

/// Imports desc, supp and qual files. Each replaces the release's file of its kind and leaves the others.
pub fn import_mesh(
    workspace: &Workspace,
    release: Release,
    files: &[PathBuf],
    encoding: Option<Encoding>,
    progress: &dyn Progress,
) -> Result<Import, IngestError> {
    let draft = workspace.draft(Key::Mesh(release))?;
    let given = match read_files(&draft, files, encoding, progress) {
        Ok(shards) => shards,
        Err(error) => return Err(abandon(draft, error)),
    };
    let read = Counts::total(given.values());
    let sources = given.values().map(|shard| shard.key.clone()).collect();

    let mut by_table = BTreeMap::new();
    for shard in draft.published().map_or(&[][..], Artifact::shards) {
        by_table.insert(table_of(shard), shard.clone());
    }
    by_table.extend(given);
    let shards: Vec<_> = by_table.into_values().collect();

    let summary = Summary::new(fingerprint_of_keys(&shards)).counting(Counts::total(&shards));
    Ok(Import {
        outcome: draft.publish_if_changed(shards, summary)?,
        read,
        sources,
    })
}

/// Makes a shard of each file, and returns the shards by the name of their table.
fn read_files(
    draft: &Draft<'_>,
    files: &[PathBuf],
    encoding: Option<Encoding>,
    progress: &dyn Progress,
) -> Result<BTreeMap<String, Shard>, IngestError> {
    let shards_per_input = read_inputs(files, progress, |input| {
        let mut shards = Vec::new();
        input.for_each_file(encoding, |file| {
            let key = Fingerprint::of(&(
                READER_VERSION,
                &input.checksum,
                file.name,
                encoding.map(Encoding::name),
            ));
            shards.push(draft.shard(&key, &input.name(), |shard| read_file(file, shard))?);
            Ok(())
        })?;
        Ok(shards)
    })?;

    let mut by_table = BTreeMap::<String, Shard>::new();
    for shard in shards_per_input.into_iter().flatten() {
        let table = table_of(&shard);
        if let Some(other) = by_table.get(&table)
            && other.key != shard.key
        {
            let problem = format!("it holds {table}, and so does {}", other.input);
            let error = ReadError::with_advice(problem, Advice::ImportReleasesApart);
            return Err(error.in_file(shard.input));
        }
        by_table.insert(table, shard);
    }
    Ok(by_table)
}

/// The name of the one table that a file of MeSH fills.
fn table_of(shard: &Shard) -> String {
    let first_part = shard.parts.first();
    first_part
        .map(|part| part.table.clone())
        .unwrap_or_default()
}

fn read_file(file: DataFile<'_>, shard: &ShardWriter<'_>) -> Result<(), ReadError> {
    let not_mesh = |problem: &str| ReadError::with_advice(problem, Advice::ExpectedMesh);
    if file.head.is_empty() {
        return Err(not_mesh("it is empty"));
    }
    if !file.head.starts_with('<') {
        return Err(not_mesh("it does not start like XML"));
    }
    let xml = XmlRecords::open(file.text)?;
    match xml.root_name() {
        "DescriptorRecordSet" => write_table(xml, shard, records::descriptor, |row| &row.ui),
        "SupplementalRecordSet" => write_table(xml, shard, records::supplementary, |row| &row.ui),
        "QualifierRecordSet" => write_table(xml, shard, records::qualifier, |row| &row.ui),
        root => Err(not_mesh(&format!(
            "its root element is <{root}>, which is not MeSH's"
        ))),
    }
}

fn write_table<T: Table>(
    xml: XmlRecords<impl BufRead>,
    shard: &ShardWriter<'_>,
    parse: fn(Element<'_>) -> Result<T, ReadError>,
    ui_of: fn(&T) -> &Ui,
) -> Result<(), ReadError> {
    let mut table = shard.table()?;
    let mut seen = HashSet::new();
    xml.for_each(records::is_unused, |record| {
        let row = parse(record)?;
        if !seen.insert(ui_of(&row).clone()) {
            return Err(ReadError::new("a UI occurs for the second time"));
        }
        Ok(table.push(&row)?)
    })?;
    if seen.is_empty() {
        return Err(ReadError::new("it holds no record"));
    }
    shard.count(T::NAME, seen.len());
    Ok(table.finish()?)
}
