//! `import mesh`: a release holds one file each of descriptors, supplementary records and qualifiers.

mod records;

use std::{
    collections::{BTreeMap, HashSet},
    io::BufRead,
    path::PathBuf,
};

use litlabel_core::{Progress, Release, Ui};
use litlabel_store::{Counts, Fingerprint, Key, Shard, ShardWriter, Summary, Table, Workspace};

use crate::{
    Encoding, Import, IngestError,
    error::Fault,
    input::{Member, read_each},
    xml::{Element, Records},
};

/// Raised when the same file would give other rows.
const READER_VERSION: u32 = 2;

const EXPECTED: &str =
    "give NLM's desc, supp or qual XML; articles go to `litlabel import articles`";

/// Imports desc, supp and qual files. Each replaces the release's file of its kind and leaves the others.
pub fn import_mesh(
    workspace: &Workspace,
    release: Release,
    files: &[PathBuf],
    encoding: Option<Encoding>,
    progress: &dyn Progress,
) -> Result<Import, IngestError> {
    let draft = workspace.draft(Key::Mesh(release))?;
    let per_file = read_each(files, progress, |input, progress| {
        let mut shards = Vec::new();
        input.for_each_member(encoding, progress, |member| {
            let key = Fingerprint::of(&(
                READER_VERSION,
                &input.checksum,
                member.name,
                encoding.map(Encoding::name),
            ));
            shards.push(draft.shard(&key, &input.name(), |shard| read(member, shard))?);
            Ok(())
        })?;
        Ok(shards)
    })?;

    let table = |shard: &Shard| {
        shard
            .parts
            .first()
            .map(|part| part.table.clone())
            .unwrap_or_default()
    };
    let mut given = BTreeMap::new();
    for shard in per_file.into_iter().flatten() {
        if let Some(other) = given
            .insert(table(&shard), shard.clone())
            .filter(|other| other.key != shard.key)
        {
            let problem = format!("it holds {}, and so does {}", table(&shard), other.input);
            return Err(
                Fault::with_help(problem, "import each release with its own `--release`")
                    .in_file(shard.input),
            );
        }
    }
    let read = Counts::total(given.values());
    let earlier = draft
        .published()
        .into_iter()
        .flat_map(|artifact| artifact.shards());
    let mut shards: BTreeMap<_, _> = earlier.map(|shard| (table(shard), shard.clone())).collect();
    shards.extend(given);

    let shards: Vec<_> = shards.into_values().collect();
    let fingerprint = Fingerprint::of(&shards.iter().map(|shard| &shard.key).collect::<Vec<_>>());
    let summary = Summary::new(fingerprint).counting(Counts::total(&shards));
    Ok(Import {
        outcome: draft.publish_if_changed(shards, summary)?,
        read,
    })
}

fn read(member: Member<'_>, shard: &ShardWriter<'_>) -> Result<(), Fault> {
    if !member.head.starts_with('<') {
        let problem = if member.head.is_empty() {
            "it is empty"
        } else {
            "it does not start like XML"
        };
        return Err(Fault::with_help(problem, EXPECTED));
    }
    let xml = Records::open(member.text)?;
    match xml.root() {
        "DescriptorRecordSet" => write(xml, shard, records::descriptor, |record| &record.ui),
        "SupplementalRecordSet" => write(xml, shard, records::supplementary, |record| &record.ui),
        "QualifierRecordSet" => write(xml, shard, records::qualifier, |record| &record.ui),
        root => Err(Fault::with_help(
            format!("its root element is <{root}>, which is not MeSH's"),
            EXPECTED,
        )),
    }
}

fn write<T: Table>(
    xml: Records<impl BufRead>,
    shard: &ShardWriter<'_>,
    parse: fn(Element<'_>) -> Result<T, Fault>,
    ui: fn(&T) -> &Ui,
) -> Result<(), Fault> {
    let mut table = shard.table()?;
    let mut seen = HashSet::new();
    xml.for_each(records::is_unused, |element| {
        let record = parse(element)?;
        if !seen.insert(ui(&record).clone()) {
            return Err(Fault::new("a UI occurs for the second time"));
        }
        Ok(table.push(&record)?)
    })?;
    if seen.is_empty() {
        return Err(Fault::new("it holds no record"));
    }
    shard.count(T::NAME, seen.len());
    Ok(table.finish()?)
}
