//! Turns the headings that a new descriptor's record names into links to the older release.
//!
//! Names resolve against the older release first, because the newer one may have given them to
//! another descriptor.

use litlabel_core::{Descriptor, Host, HostSource};

use crate::{lookup::Lookup, notes::HeadingMention};

/// What may stand between the headings of a list, in the order in which they are tried.
const LIST_SEPARATORS: [&str; 3] = [" & ", " and ", ", "];

/// The two releases that are compared.
#[derive(Clone, Copy)]
pub(crate) struct ReleasePair<'a> {
    pub old: &'a Lookup<'a>,
    pub new: &'a Lookup<'a>,
}

/// `Name` or `Name/qualifier`, with the descriptor of the older release that has the name.
struct ResolvedHeading<'a> {
    host: &'a Descriptor,
    qualifier: Option<String>,
}

impl<'a> ReleasePair<'a> {
    /// The links for one mention; one without a host if it names nothing.
    pub fn links_of_mention(
        &self,
        descriptor: &Descriptor,
        source: HostSource,
        mention: &HeadingMention<'_>,
    ) -> Vec<Host> {
        let dated_link = |host, qualifier| Host {
            qualifier,
            start_year: mention.start_year,
            end_year: mention.end_year,
            ..link(descriptor, source, mention.raw, host)
        };
        let Some(headings) = self.resolve_mention(mention, source) else {
            let qualifier = mention
                .heading
                .rsplit_once('/')
                .map(|(_, text)| qualifier_name(text));
            return vec![dated_link(None, qualifier)];
        };
        headings
            .into_iter()
            .map(|heading| dated_link(Some(heading.host), heading.qualifier))
            .collect()
    }

    fn resolve_mention(
        &self,
        mention: &HeadingMention<'_>,
        source: HostSource,
    ) -> Option<Vec<ResolvedHeading<'a>>> {
        // The whole text goes first: a name may end in what looks like years, or hold `/` or `and`.
        let whole = self
            .resolve_heading(mention.heading)
            .or_else(|| self.resolve_heading(mention.raw));
        if let Some(heading) = whole {
            return Some(vec![heading]);
        }
        // A note may list several headings, but an entry of the previous indexing is one.
        if source == HostSource::PreviousIndexing {
            return None;
        }
        LIST_SEPARATORS.iter().find_map(|separator| {
            let items = mention.heading.split(separator);
            items.map(|item| self.resolve_heading(item)).collect()
        })
    }

    fn resolve_heading(&self, heading: &str) -> Option<ResolvedHeading<'a>> {
        if let Some(host) = self.resolve_name(heading) {
            return Some(ResolvedHeading {
                host,
                qualifier: None,
            });
        }
        heading.rmatch_indices('/').find_map(|(slash, _)| {
            Some(ResolvedHeading {
                host: self.resolve_name(&heading[..slash])?,
                qualifier: Some(qualifier_name(&heading[slash + 1..])),
            })
        })
    }

    fn resolve_name(&self, name: &str) -> Option<&'a Descriptor> {
        let name = without_major_mark(name);
        let in_old_release = |descriptor: &Descriptor| self.old.get(&descriptor.ui);
        self.old
            .named(name)
            .or_else(|| self.new.named(name).and_then(in_old_release))
            .or_else(|| self.old.with_term(name))
            .or_else(|| self.new.with_term(name).and_then(in_old_release))
    }
}

/// A star marks a major topic.
fn without_major_mark(text: &str) -> &str {
    text.trim().trim_start_matches('*')
}

fn qualifier_name(text: &str) -> String {
    without_major_mark(text).to_lowercase()
}

/// A link with no qualifier, years or supplementary record. `raw` is the text that gave it.
pub(crate) fn link(
    descriptor: &Descriptor,
    source: HostSource,
    raw: &str,
    host: Option<&Descriptor>,
) -> Host {
    Host {
        ui: descriptor.ui.clone(),
        host_ui: host.map(|host| host.ui.clone()),
        host_name: host.map(|host| host.name.clone()),
        source,
        raw: raw.into(),
        qualifier: None,
        start_year: None,
        end_year: None,
        supplementary_ui: None,
    }
}
