"""The default method beside `match`, on the benchmarks that count every prediction, and what a backtest promises."""

import gzip
import json
import tempfile
from pathlib import Path

from common import Workspace, parse_arguments

EVERY_PREDICTION = Path(__file__).parents[1] / "tests/real_data/every_prediction.sql"


def judge(workspace: Workspace, title: str, benchmark: Path, release: str, *options: str) -> None:
    print(title)
    for method in ("auto", "match"):
        cost = workspace.run("backfill", release, *options, f"--method={method}")
        parameters = (f"--param=folder={benchmark}", f"--param=release={release}")
        figures = workspace.run("sql", "--file", EVERY_PREDICTION, *parameters, "--json").json()[0]
        print(f"  {method:6}", *(f"{name} {value:.3f}" for name, value in figures.items()), cost, flush=True)


def write_without_headings(source: Path, target: Path) -> None:
    with gzip.open(source, "rt") as lines, target.open("w") as out:
        for line in lines:
            article = json.loads(line)
            del article["mesh"]
            print(json.dumps(article), file=out)


def main() -> None:
    arguments = parse_arguments(__doc__)
    natural = arguments.data / "natural"
    release = arguments.data / "release2019"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workspace = Workspace(arguments.build, folder / "natural")
        for year in (2019, 2020):
            workspace.run("import", "mesh", f"--release={year}", natural / f"desc{year}.gz")
        workspace.run("import", "articles", natural / "articles.jsonl.gz")
        judge(workspace, "Hidden descriptors, from an empty cache", natural, "2020")
        print(workspace.run("backtest").output)

        write_without_headings(natural / "articles.jsonl.gz", folder / "bare.jsonl")
        workspace.run("import", "articles", "--corpus=bare", folder / "bare.jsonl")
        judge(workspace, "The same, without headings", natural, "2020", "--corpus=bare")

        workspace.run("import", "articles", natural / "later.jsonl.gz")
        judge(workspace, "The same, with later articles", natural, "2020")

        workspace = Workspace(arguments.build, folder / "release")
        workspace.import_releases(arguments.data)
        workspace.run("import", "articles", release / "articles.jsonl.gz")
        judge(workspace, "The new descriptors of 2019, from an empty cache", release, "2019")


if __name__ == "__main__":
    main()
