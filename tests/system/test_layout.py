"""Data flows one way through the crates, and each heavy dependency stays in its own."""

import tomllib

from conftest import ROOT

# A crate may use only those of earlier layers, so no stage calls another.
LAYERS = [
    {"core"},
    {"store", "encoder", "fetch", "linear"},
    {"ingest", "mesh", "dataset", "classify", "eval", "query", "report"},
    {"litmc"},
    {"cli", "fuzz"},
]
HOMES = {
    "parquet": {"store"},
    "reqwest": {"fetch"},
    "hf-hub": {"fetch"},
    "quick-xml": {"ingest"},
    "polars": {"dataset"},
    "candle": {"encoder", "litmc"},
    "tokenizers": {"encoder"},
    "rten": {"encoder"},
    "linfa": {"classify", "linear"},
    "duckdb": {"query"},
    "plotters": {"report"},
    "clap": {"cli"},
    "anyhow": {"cli"},
}
CRATES = {
    path.parent.name: tomllib.loads(path.read_text())["dependencies"] for path in ROOT.glob("crates/*/Cargo.toml")
}


def test_a_crate_uses_only_earlier_layers():
    layer = {crate: number for number, crates in enumerate(LAYERS) for crate in crates}
    for crate, dependencies in CRATES.items():
        own = [name.removeprefix("litlabel-") for name in dependencies if name.startswith("litlabel-")]
        assert [name for name in own if layer[name] >= layer[crate]] == [], crate


def test_each_heavy_dependency_is_in_its_home_alone():
    for heavy, homes in HOMES.items():
        assert {crate for crate, names in CRATES.items() if any(name.startswith(heavy) for name in names)} == homes
