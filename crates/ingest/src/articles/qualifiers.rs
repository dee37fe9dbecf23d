//! MeSH's qualifiers, by which a heading's qualifier is told from any other text after a slash.

/// Each qualifier's abbreviation and name. The last ones have been withdrawn, and stand in older exports.
#[rustfmt::skip]
const QUALIFIERS: [(&str, &str); 84] = [
    ("ab", "abnormalities"), ("ad", "administration & dosage"), ("ae", "adverse effects"),
    ("ag", "agonists"), ("aa", "analogs & derivatives"), ("an", "analysis"),
    ("ah", "anatomy & histology"), ("ai", "antagonists & inhibitors"), ("bi", "biosynthesis"),
    ("bl", "blood"), ("bs", "blood supply"), ("cf", "cerebrospinal fluid"),
    ("cs", "chemical synthesis"), ("ci", "chemically induced"), ("ch", "chemistry"),
    ("cl", "classification"), ("co", "complications"), ("cn", "congenital"),
    ("cy", "cytology"), ("df", "deficiency"), ("di", "diagnosis"),
    ("dg", "diagnostic imaging"), ("dh", "diet therapy"), ("de", "drug effects"),
    ("dt", "drug therapy"), ("ec", "economics"), ("ed", "education"),
    ("em", "embryology"), ("en", "enzymology"), ("ep", "epidemiology"),
    ("es", "ethics"), ("eh", "ethnology"), ("et", "etiology"),
    ("ge", "genetics"), ("gd", "growth & development"), ("hi", "history"),
    ("im", "immunology"), ("in", "injuries"), ("ir", "innervation"),
    ("is", "instrumentation"), ("ip", "isolation & purification"), ("lj", "legislation & jurisprudence"),
    ("me", "metabolism"), ("mt", "methods"), ("mi", "microbiology"),
    ("mo", "mortality"), ("nu", "nursing"), ("og", "organization & administration"),
    ("ps", "parasitology"), ("py", "pathogenicity"), ("pa", "pathology"),
    ("pk", "pharmacokinetics"), ("pd", "pharmacology"), ("ph", "physiology"),
    ("pp", "physiopathology"), ("po", "poisoning"), ("pc", "prevention & control"),
    ("px", "psychology"), ("re", "radiation effects"), ("rt", "radiotherapy"),
    ("rh", "rehabilitation"), ("sc", "secondary"), ("st", "standards"),
    ("sn", "statistics & numerical data"), ("sd", "supply & distribution"), ("su", "surgery"),
    ("tu", "therapeutic use"), ("th", "therapy"), ("to", "toxicity"),
    ("tm", "transmission"), ("tr", "transplantation"), ("td", "trends"),
    ("ul", "ultrastructure"), ("ur", "urine"), ("ve", "veterinary"),
    ("vi", "virology"),

    ("ct", "contraindications"), ("du", "diagnostic use"), ("ma", "manpower"),
    ("ra", "radiography"), ("ri", "radionuclide imaging"), ("se", "secretion"),
    ("us", "ultrasonography"), ("ut", "utilization"),
];

/// MeSH's spelling of a qualifier that may have capitals, or `and` for `&`.
pub(super) fn qualifier_named(text: &str) -> Option<&'static str> {
    let wanted = text.to_ascii_lowercase().replace(" and ", " & ");
    let (_, name) = QUALIFIERS.iter().find(|(_, name)| *name == wanted)?;
    Some(name)
}

pub(super) fn qualifier_abbreviated(text: &str) -> Option<&'static str> {
    let (_, name) = QUALIFIERS.iter().find(|(short, _)| *short == text)?;
    Some(name)
}
