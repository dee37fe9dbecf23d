//! `import` and `diff`, seen through SQL.

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions},
};

#[test]
fn the_layouts_of_2006_2025_and_2026_give_an_empty_diff() {
    let lab = Lab::new();
    let date = "<Year>1999</Year><Month>01</Month><Day>01</Day>";
    let old_dates =
        format!("<DateCreated>{date}</DateCreated><DateEstablished>{date}</DateEstablished>");
    let list = "<RegistryNumberList><RegistryNumber>0</RegistryNumber></RegistryNumberList>";
    for (year, dates, registry) in [
        (
            2006,
            old_dates.clone() + "<ActiveMeSHYearList><Year>2006</Year></ActiveMeSHYearList>",
            "<RegistryNumber>0</RegistryNumber>",
        ),
        (2025, old_dates.clone(), list),
        (
            2026,
            format!("<LastUpdated>{date}</LastUpdated><DateIntroduced>{date}</DateIntroduced>"),
            list,
        ),
    ] {
        let body = format!(
            "{dates}<SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo><DescriptorUI>D900009</DescriptorUI>\
             </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList><TreeNumberList><TreeNumber>Z99.100</TreeNumber>\
             </TreeNumberList><ConceptList><Concept PreferredConceptYN=\"Y\">{registry}<ScopeNote>Small plants.\n    </ScopeNote>\
             <TermList><Term><String>Moss</String><DateCreated>{date}</DateCreated></Term></TermList></Concept></ConceptList>"
        );
        lab.write(
            "desc.xml",
            release(&[descriptor("D900001", "Mosses", &body)]),
        );
        lab.run(&format!("import mesh --release {year} desc.xml"));
    }
    let rows = lab.rows("SELECT ui, name, scope_note, terms, tree_numbers FROM descriptors");
    assert_eq!(
        rows,
        ["D900001|Mosses|Small plants.|[Mosses, Moss]|[Z99.100]"; 3]
    );
    lab.run("diff 2006 2025");
    assert_mentions(
        &lab.run("diff 2025 2026"),
        &["0 new, 0 deleted, 0 renamed, 0 moved", "no supp file"],
    );
    assert_eq!(lab.rows("SELECT count(*) FROM changes"), ["0"]);
}

#[test]
fn entry_combinations_and_supplementary_records_are_read_from_any_container() {
    let lab = Lab::new();
    let referred = |ui| {
        format!("<DescriptorReferredTo><DescriptorUI>{ui}</DescriptorUI></DescriptorReferredTo>")
    };
    let concept = "<ConceptList><Concept><ConceptUI>M1</ConceptUI></Concept></ConceptList>";
    let supp = format!(
        "<SupplementalRecordSet><SupplementalRecord><SupplementalRecordUI>C900001</SupplementalRecordUI>\
         <SupplementalRecordName><String>corneal protein 1</String></SupplementalRecordName><HeadingMappedToList>\
         <HeadingMappedTo>{}</HeadingMappedTo></HeadingMappedToList>{concept}</SupplementalRecord></SupplementalRecordSet>",
        referred("*D900001")
    );
    let combination = format!(
        "<EntryCombinationList><EntryCombination><ECIN>{}<QualifierReferredTo><QualifierName><String>injuries</String>\
         </QualifierName></QualifierReferredTo></ECIN><ECOUT>{}</ECOUT></EntryCombination></EntryCombinationList>",
        referred("D900001"),
        referred("D900002")
    );
    lab.write(
        "old",
        zip(&[
            ("desc.xml", &release(&[descriptor("D900001", "Cornea", "")])),
            ("desc.dtd", "<!ELEMENT a>"),
        ]),
    );
    lab.write("supp", supp);
    let new = [
        ("D900001", "Cornea", &*combination),
        ("D900002", "Corneal Injuries", ""),
        ("D900003", "Cornein", concept),
    ];
    lab.write(
        "new",
        gzip(release(
            &new.map(|(ui, name, extra)| descriptor(ui, name, extra)),
        )),
    );
    lab.run("import mesh --release 2018 supp");
    lab.run("import mesh --release 2019 new");
    assert_mentions(
        &lab.fails("diff 2018 2019"),
        &["2018 was imported without its descriptors"],
    );
    assert_mentions(
        &lab.run("import mesh --release 2018 old"),
        &["1 descriptor, 1 supplementary record"],
    );
    assert!(!lab.run("diff 2018 2019").contains("warning"));
    assert_eq!(
        lab.rows("SELECT ui, origin, has_ground_truth, host_ui, source, qualifier FROM new_descriptors JOIN hosts USING (release, ui) ORDER BY ui"),
        ["D900002|entry_combination|true|D900001|entry_combination|injuries", "D900003|promoted_supplementary|true|D900001|supplementary|"]
    );

    // An article that lists the record is a candidate even without the record's heading.
    lab.write(
        "a.xml",
        pubmed(&[citation(1, "A protein.", 2001, &["D900008", "C900001"])]),
    );
    lab.run("import articles a.xml");
    lab.run("backfill 2019 --method match");
    assert_eq!(
        lab.rows("SELECT label, doc_id FROM predictions"),
        ["D900003|1"]
    );
}

#[test]
fn names_resolve_across_renamings_whichever_is_imported_first() {
    for order in [["a", "old", "new"], ["old", "new", "a"]] {
        let lab = Lab::new();
        lab.write(
            "old",
            release(&[
                descriptor("D900001", "Moss", ""),
                descriptor("D900002", "Fern", ""),
            ]),
        );
        // The name Moss passes to a new descriptor. The corpus also says Fern, so it speaks the older release.
        let new = [
            ("D900001", "Mosses"),
            ("D900002", "Ferns"),
            ("D900003", "Moss"),
        ];
        lab.write(
            "new",
            release(&new.map(|(ui, name)| descriptor(ui, name, ""))),
        );
        lab.write(
            "a",
            bioasq(&[
                ("1", "t", &["Fern", "Unheard Of", "moss"]),
                ("2", "t", &["Mosses", "Fern"]),
                ("3", "t", &[]),
            ]),
        );
        for file in order {
            lab.run(match file {
                "old" => "import mesh --release 2018 old",
                "new" => "import mesh --release 2019 new",
                _ => "import articles a",
            });
        }
        let labels =
            lab.rows("SELECT doc_id, labels, labels IS NULL FROM documents ORDER BY doc_id");
        assert_eq!(
            labels,
            [
                "1|[D900002, Unheard Of, D900001]|false",
                "2|[D900001, D900002]|false",
                "3||true"
            ]
        );
        assert_mentions(
            &lab.run("import articles a"),
            &["up to date", "1 heading name (1 use)"],
        );
    }
}

#[test]
fn a_truncated_or_wrong_file_is_named_and_changes_nothing() {
    let lab = Lab::new();
    import_mosses(&lab);
    let articles = pubmed(
        &(1..=3000)
            .map(|pmid| citation(pmid, "A title.", 2001, &["D900001"]))
            .collect::<Vec<_>>(),
    );
    lab.write("good.xml", pubmed(&[citation(1, "A title.", 2001, &[])]));
    lab.run("import articles good.xml");
    let before = lab.snapshot();

    let compressed = gzip(&articles);
    lab.write("cut.gz", &compressed[..compressed.len() / 2]);
    lab.write(
        "cut.xml",
        &articles[..articles.find(">2500<").unwrap() + 60],
    );
    lab.write("cut.zip", &zip(&[("a.xml", &articles)])[..500]);
    lab.write("whole.xml", &articles);
    ["old.xml", "new.xml"]
        .iter()
        .zip(moss_releases())
        .for_each(|(name, content)| lab.write(name, content));
    lab.write(
        "mesh.xml",
        &lab.read("release.xml")[..lab.read("release.xml").len() - 60],
    );
    lab.write(
        "login.xml",
        "<!DOCTYPE html><html><body>Sign in</body></html>",
    );
    for (command, phrases) in [
        (
            "import articles whole.xml cut.gz",
            &["cut.gz", "ends early", " record ", "at byte"][..],
        ),
        (
            "import articles cut.xml --corpus other",
            &["cut.xml", "in record 2500 (2500)"],
        ),
        ("import articles cut.zip", &["cut.zip", "zip archive"]),
        ("import articles new.xml", &["new.xml", "import mesh"]),
        ("import articles login.xml", &["login.xml", "web page"]),
        (
            "import articles absent.xml",
            &["absent.xml", "No such file"],
        ),
        (
            "import mesh --release 2019 mesh.xml",
            &["mesh.xml", "in record 3 (D900003)"],
        ),
        (
            "import mesh --release 2020 good.xml",
            &["good.xml", "import articles"],
        ),
        (
            "import mesh --release 2020 old.xml new.xml",
            &["new.xml", "so does old.xml"],
        ),
    ] {
        assert_mentions(&lab.fails(command), phrases);
        assert!(lab.snapshot() == before, "{command}");
    }
}

#[test]
fn a_lost_part_is_named_and_importing_again_restores_it() {
    let lab = Lab::new();
    lab.write("a.json", bioasq(&[("1", "t", &[])]));
    lab.run("import articles a.json");
    let before = lab.snapshot();
    let part = before
        .keys()
        .find(|path| {
            path.extension()
                .is_some_and(|extension| extension == "parquet")
        })
        .unwrap();
    std::fs::remove_file(part).unwrap();
    assert_mentions(
        &lab.fails("sql FROM(documents)"),
        &[part.file_name().unwrap().to_str().unwrap(), "damaged"],
    );
    lab.run("import articles a.json");
    assert!(lab.snapshot() == before);
}
