//! Lets the program find DuckDB's library beside itself, where `make install` puts it, or where it was when the program was built.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=DUCKDB_LIB_DIR");
    if env::var_os("CARGO_FEATURE_SQL").is_none() || env::var_os("CARGO_FEATURE_BUNDLED").is_some()
    {
        return;
    }
    let here = if env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("macos") {
        "@loader_path"
    } else {
        "$ORIGIN"
    };
    for folder in [here.to_owned(), format!("{here}/../lib/litlabel")]
        .into_iter()
        .chain(env::var("DUCKDB_LIB_DIR"))
    {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
