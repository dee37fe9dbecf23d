"""Projects `auto` over all of PubMed on 16 cores, under each budget, from parts that are timed on two.

Every citation is taken to be as long as those of an update file of 2021. The descriptors have the hosts of 2019's
new ones, as large as one baseline file shows them to be, and share no article. The worst case is that all use their
whole budget.

Each part runs at two sizes, and the difference is multiplied. Its time on two cores, beside its processor time, tells
how much of it is serial, and that share gains nothing from more cores.
"""

import gzip
import statistics
import tempfile
from pathlib import Path

from common import Cost, Workspace, parse_arguments
from scale import PER_FILE, generate

CITATIONS, DESCRIPTORS, CORES = 38_000_000, 300, 16
# The most later articles that `auto` embeds for one descriptor, to learn from.
LATER_EXAMPLES = 320
BUDGETS = (3_000, 10_000, 20_000, 50_000)
FILES, EMBEDDED = (10, 30), (32, 1500)
SIZE = "SELECT count(*) AS count, sum(length(concat(title, abstract)))::DOUBLE AS length FROM documents"
HOSTS = """SELECT count(doc_id) FILTER (candidate) AS count
FROM thresholds LEFT JOIN predictions USING (label) GROUP BY label"""


def hours(name: str, costs: list[Cost], times: float) -> float:
    """For the smaller size as it was timed, and so many times the step to the larger."""
    small, large = costs
    seconds, work = large.seconds - small.seconds, large.core_seconds - small.core_seconds
    serial = min(max(2 * seconds - work, 0), work)
    total = (small.seconds + (serial + (work - serial) / CORES) * times) / 3600
    arithmetic = f"{small.seconds:.0f} s + ({serial:.1f} s + {work - serial:.1f} s / {CORES}) x {times:,.0f}"
    print(f"  {name:24}{arithmetic} = {total:.2f} h")
    return total


def size(workspace: Workspace) -> tuple[int, float]:
    """Its articles, and their characters."""
    row = workspace.run("sql", SIZE, "--json").json()[0]
    return row["count"], row["length"]


def main() -> None:
    arguments = parse_arguments(__doc__)
    recent = arguments.data / "pubmed/bulk/pubmed21n1298.xml.gz"
    with tempfile.TemporaryDirectory() as name:
        folder, text = Path(name), gzip.decompress(recent.read_bytes())
        workspace = Workspace(arguments.build, folder / "recent")
        # Files are imported side by side, so there must be two.
        (folder / "twin.gz").write_bytes(gzip.compress(text + b"\n", 6))
        importing = [Cost(0, 0, ""), workspace.run("import", "articles", recent, folder / "twin.gz", "--threads=2")]
        count, length = size(workspace)
        length /= count

        embedding, embedded, end = [], [], b"</PubmedArticle>"
        for articles in EMBEDDED:
            workspace = Workspace(arguments.build, folder / f"embedded{articles}")
            (folder / "few.xml").write_bytes(end.join([*text.split(end, articles)[:articles], b"</PubmedArticleSet>"]))
            workspace.run("import", "articles", folder / "few.xml")
            embedding.append(workspace.run("embed", "--threads=2"))
            embedded.append(size(workspace)[1] / length)
        vectors = sum(file.stat().st_size for file in workspace.folder.glob("sentences/*/*.parquet")) / embedded[1]

        dataset, scoring, scored, files = [], [], [], generate(arguments.data, folder, FILES[1])
        for some in FILES:
            workspace = Workspace(arguments.build, folder / f"generated{some}")
            workspace.import_releases(arguments.data)
            workspace.run("import", "articles", *files[:some])
            dataset.append(workspace.run("dataset", "2019", "--threads=2"))
            scoring.append(workspace.run("backfill", "2019", "--budget=1", "--threads=2"))
            scored.append(size(workspace)[1] / length)
        # A host that the real file lacks counts as if it had one article there.
        hosts = [max(row["count"] / FILES[1], 1) for row in workspace.run("sql", HOSTS, "--json").json()]
        hosts = [host * CITATIONS / PER_FILE for host in hosts]

    print(f"{CITATIONS:,} citations of {length:.0f} characters, and {DESCRIPTORS} descriptors")
    fixed = (
        hours("import", importing, CITATIONS / (2 * count))
        + hours("dataset", dataset, CITATIONS / (PER_FILE * (FILES[1] - FILES[0])))
        + hours("auto, less embedding", scoring, CITATIONS / (scored[1] - scored[0]))
    )
    for budget in BUDGETS:
        covered = statistics.mean(3 * budget >= host for host in hosts)
        print(f"Budget {budget:,}: {covered:.0%} of the descriptors have a third of their candidates embedded")
        for each in (statistics.mean(min(host, budget) for host in hosts), budget):
            needed = DESCRIPTORS * (each + LATER_EXAMPLES)
            total = fixed + hours(f"embedding {each:,.0f} each", embedding, needed / (embedded[1] - embedded[0]))
            print(f"    in all {total:.1f} h, and {vectors * needed / 1e9:.0f} GB of vectors")


if __name__ == "__main__":
    main()
