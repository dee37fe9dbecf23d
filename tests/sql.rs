//! `sql`: its views, formats and built-in queries.

use serde_json::json;

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions, fails, succeeds},
};

fn scored(workspace: &'static str) -> Lab {
    let mut lab = Lab::new();
    lab.workspace = workspace;
    import_mosses(&lab);
    lab.write(
        "a.json",
        bioasq(&[
            ("1", "On peat moss.", &["Mosses"]),
            ("2", "On ferns.", &["Mosses"]),
        ]),
    );
    lab.run("import articles a.json --split dev");
    lab.run("backfill 2019 --method match");
    lab
}

#[test]
fn a_query_needs_no_home_folder_and_installs_no_extension() {
    let lab = scored("w");
    std::fs::create_dir(lab.path("home")).unwrap();
    let mut count = lab.command(&[
        "sql",
        "SELECT count(*) AS n FROM documents",
        "--format",
        "csv",
    ]);
    assert_eq!(
        succeeds(count.env_clear().env("HOME", lab.path("home"))),
        "n\n2\n"
    );
    assert_eq!(lab.path("home").read_dir().unwrap().count(), 0);
    assert_eq!(
        lab.rows("SELECT current_setting('autoinstall_known_extensions')"),
        ["false"]
    );
}

#[test]
fn views_have_the_same_columns_with_and_without_rows() {
    let columns =
        "SELECT table_name, column_name, data_type FROM information_schema.columns ORDER BY ALL";
    let empty = Lab::new();
    empty.write("a.json", bioasq(&[]));
    empty.run("import articles a.json");
    assert_eq!(empty.rows(columns), scored("w").rows(columns));
}

#[test]
fn a_workspaces_path_is_never_read_as_sql_or_as_a_pattern() {
    let lab = scored("it's [a] run=1 *?");
    assert_eq!(
        lab.rows("SELECT run, doc_id, predicted FROM predictions ORDER BY doc_id"),
        ["default|1|true", "default|2|false"]
    );
}

#[test]
fn json_keeps_types_and_csv_keeps_text_from_running() {
    let lab = scored("w");
    let query = "SELECT -1 AS n, '-1' AS t, NULL AS z, [{'a': 0.5}] AS l, sum(year) AS s, 'nan'::FLOAT AS f, split FROM documents GROUP BY ALL";
    assert_eq!(
        lab.sql(query),
        [
            json!({"n": -1, "t": "-1", "z": null, "l": [{"a": 0.5}], "s": null, "f": null, "split": "dev"})
        ]
    );
    assert_eq!(lab.rows("SELECT -1, '=1+1'"), ["-1|'=1+1"]);
    assert!(lab.sql("FROM documents WHERE false").is_empty());
    assert_mentions(
        &fails(&mut lab.command(&["sql", "SELECT nope FROM documents"])),
        &["nope", "DESCRIBE"],
    );
}

#[test]
fn the_views_can_be_created_twice_in_one_database() {
    let lab = Lab::of_format(1);
    let views = lab.run("sql --views");
    lab.write(
        "twice.sql",
        format!("{views}{views}SELECT count(*) FROM verdicts"),
    );
    assert_mentions(&lab.run("sql --file twice.sql --format csv"), &["\n2\n"]);
}
