"""The backfill benchmark's quality under each budget, and in each precision."""

import tempfile
from pathlib import Path

from common import Workspace, parse_arguments

SHARES = "SELECT count(DISTINCT doc_id) FILTER (NOT passed_over) / count(DISTINCT doc_id) AS share FROM predictions"
SETTINGS = [
    "--budget=all",
    *(f"--budget={size}" for size in ("50%", "33%", "25%", "10%", "100", "50")),
    "--precision=f32",
]


def main() -> None:
    arguments = parse_arguments(__doc__)
    data = arguments.data / "backfill"
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(arguments.build, Path(folder))
        for release in (2018, 2019):
            workspace.run("import", "mesh", f"--release={release}", data / f"desc{release}.gz")
        workspace.run("import", "articles", data / "articles.json.gz")
        print(workspace.run("backfill", "2019", "--dry-run").output)
        print("The first run in each precision starts from an empty cache.")
        for setting in SETTINGS:
            cost = workspace.run("backfill", "2019", setting)
            scores = workspace.run("eval", "--gold", data / "gold.csv", "--json").json()
            share = workspace.run("sql", f"{SHARES} WHERE candidate", "--json").json()[0]["share"]
            quality = f"macro-F1 {scores['macro_f1']:.4f}, mean AP {scores['macro_ap']:.4f}"
            print(f"  {setting:16}{share:5.0%} of the candidates embedded: {quality} {cost}", flush=True)


if __name__ == "__main__":
    main()
