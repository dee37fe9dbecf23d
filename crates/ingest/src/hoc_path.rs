//! The paths of the Hallmarks of Cancer corpus, which is the one format that is told by its names.

use crate::text::is_whole_number;

/// A path that ends in `text/<pmid>.txt` or `labels/<pmid>.txt`.
pub(crate) struct HocPath<'a> {
    pub folder: HocFolder,
    pub pmid: &'a str,
}

pub(crate) enum HocFolder {
    Text,
    Labels,
}

impl<'a> HocPath<'a> {
    pub fn parse(path: &'a str) -> Option<Self> {
        let mut components = path.strip_suffix(".txt")?.rsplit('/');
        let pmid = components.next()?;
        let folder = match components.next()? {
            "text" => HocFolder::Text,
            "labels" => HocFolder::Labels,
            _ => return None,
        };
        is_whole_number(pmid).then_some(Self { folder, pmid })
    }
}
