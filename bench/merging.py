"""Counts the works in two sets of records whose duplicates are known, and times ten times the records."""

import csv
import random
import string
import tempfile
from pathlib import Path

from common import Workspace, parse_arguments

ROUNDS = 3
WITHOUT_IDS = """
SELECT title, array_to_string(authors, '; ') AS authors, year, journal, volume, issue, pages, abstract FROM documents
"""


def report(workspace: Workspace, file: Path) -> float:
    cost = workspace.run("import", "articles", file, "--json")
    found = cost.json()["report"]
    records, corpus = found["read"]["records"], found["corpus"]
    print(f"{file.name}: {records} records, {corpus['articles']} works, {corpus['doubtful_pairs']} doubtful; {cost}")
    return cost.seconds


def write_copies(citations: Path, copies: int, file: Path) -> None:
    """Each copy has its own alphabet, so that it is of other works. A third of the records stand twice."""
    with citations.open(newline="") as text:
        rows = list(csv.DictReader(text))
    with file.open("w", newline="") as text:
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        for copy in range(copies):
            letters = "".join(random.Random(copy).sample(string.ascii_lowercase, 26))
            cipher = str.maketrans(string.ascii_lowercase, letters)
            for number, row in enumerate(rows):
                disguised = row | {name: row[name].lower().translate(cipher) for name in ("title", "authors")}
                writer.writerows([disguised] * (2 if number % 3 == 0 else 1))


def main() -> None:
    arguments = parse_arguments(__doc__)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report(Workspace(arguments.build, folder / "asysd"), arguments.data / "exports/duplicates.csv.gz")

        pubmed = Workspace(arguments.build, folder / "pubmed")
        pubmed.run("import", "articles", arguments.data / "pubmed/bulk/pubmed20n0014.xml.gz")
        citations = folder / "pubmed-without-ids.csv"
        pubmed.run("sql", WITHOUT_IDS, "--out", citations)
        report(Workspace(arguments.build, folder / "distinct"), citations)

        seconds = []
        for copies in (1, 10):
            file = folder / f"copies-{copies}.csv"
            write_copies(citations, copies, file)
            rounds = [Workspace(arguments.build, folder / f"workspace-{copies}-{number}") for number in range(ROUNDS)]
            seconds.append(min(report(workspace, file) for workspace in rounds))
        print(f"Ten times the records take {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main()
