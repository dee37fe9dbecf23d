use super::lab;
use crate::harness::assert_mentions;

#[test]
#[ignore = "needs real data"]
fn excerpts_of_every_year_give_their_counts() {
    let lab = lab();
    for (year, (file, count)) in (2000..).zip([
        ("desc2014_head", "63 descriptors"),
        ("desc2014_samples", "42 descriptors"),
        ("desc2015_samples", "43 descriptors"),
        ("desc2016_samples", "43 descriptors"),
        ("desc2017_test", "6 descriptors"),
        ("desc2026_sample", "1 descriptor"),
        ("SYNTHETIC_desc2025_all_elements", "1 descriptor"),
        ("SYNTHETIC_desc2026_all_elements", "1 descriptor"),
        ("supp2014_head", "109 supplementary records"),
        ("supp2015_samples", "19 supplementary records"),
        ("supp2016_samples", "19 supplementary records"),
        ("supp2026_sample", "2 supplementary records"),
        ("qual2014_full", "83 qualifiers"),
    ]) {
        let output = lab.run(&format!(
            "import mesh --release {year} data/mesh/xml/{file}.xml"
        ));
        assert_mentions(&output, &[&format!("MeSH {year}: {count}\n")]);
    }
    let refusal = lab.fails("import mesh --release 2015 data/mesh/xml/desc2015_truncated.xml");
    assert_mentions(&refusal, &["desc2015_truncated.xml", "record"]);
}

#[test]
#[ignore = "needs real data"]
fn the_diff_of_2019_agrees_with_the_provenance_list() {
    let lab = lab();
    lab.run(
        "import mesh --release 2018 data/mesh/rebuilt/desc2018.gz data/mesh/rebuilt/supp2018.gz",
    );
    lab.run("import mesh --release 2019 data/mesh/rebuilt/desc2019.gz");
    assert_mentions(
        &lab.run("diff 2018 2019"),
        &["421 new, 9 deleted, 126 renamed, 937 moved"],
    );
    let agreement = lab.rows(
        "WITH found AS (SELECT ui, list_sort(list(DISTINCT host_ui)) AS uis FROM hosts WHERE source <> 'parent' GROUP BY ui)
         SELECT count_if(listed.origin = new_descriptors.origin),
             count_if(list_sort(regexp_extract_all(coalesce(host_uis, ''), 'D[0-9]+')) = coalesce(uis, []))
         FROM 'data/mesh/rebuilt/new2019.csv' listed JOIN new_descriptors ON ui = descriptor_ui LEFT JOIN found USING (ui)",
    );
    assert_eq!(agreement, ["421|421"]);
}
