"""Times the import of a PubMed file against pubmed_parser and gzip, of two large releases, and of a BioASQ file."""

import argparse
import gzip
import re
import statistics
import sys
import tempfile
from pathlib import Path

from common import Cost, Workspace, measure, parse_arguments

PEER = "import sys, pubmed_parser; print(sum(1 for _ in pubmed_parser.parse_medline_xml(sys.argv[1])))"
RELEASE_BYTES = 300_000_000


def pubmed(arguments: argparse.Namespace, folder: Path) -> None:
    file = arguments.data / "pubmed/bulk/pubmed20n0014.xml.gz"
    rounds = [
        (
            Workspace(arguments.build, folder / f"pubmed{number}").run("import", "articles", file, "--threads=1"),
            measure("sh", "-c", 'gzip -dc "$0" >/dev/null', file),
            measure(sys.executable, "-c", PEER, file),
        )
        for number in range(arguments.rounds)
    ]
    ours, inflating, peer = (statistics.median(cost.seconds for cost in side) for side in zip(*rounds, strict=True))
    print(f"{file.name}, one thread: litlabel {ours:.2f} s, gzip -dc {inflating:.2f} s, pubmed_parser {peer:.2f} s")
    print(f"  {peer / ours:.1f} times as fast as pubmed_parser; {ours / inflating:.2f} times as long as gzip")


def mesh(arguments: argparse.Namespace, folder: Path) -> None:
    """Each release is numbered copies of the real excerpts. The later has other copies at each end."""
    text = (arguments.data / "mesh/xml/desc2014_head.xml").read_text()
    records = "".join(re.findall(r"<DescriptorRecord\b.*?</DescriptorRecord>", text, re.DOTALL))
    pieces = re.sub(r"(<(?:DescriptorUI|ConceptUI)>\*?[DM]|<TreeNumber>\w|<String>)", "\\1\0", records).split("\0")
    workspace, cost = Workspace(arguments.build, folder / "mesh"), Cost(0, 0, "")
    for release, first in [(2018, 100), (2019, 105)]:
        file = folder / f"desc{release}.xml"
        with file.open("w") as out:
            out.write("<DescriptorRecordSet>")
            out.writelines(str(first + copy).join(pieces) for copy in range(RELEASE_BYTES // len(records) + 1))
            out.write("</DescriptorRecordSet>")
        cost += workspace.run("import", "mesh", "--release", str(release), file)
    cost += workspace.run("diff", "2018", "2019")
    print(f"Two releases of {file.stat().st_size / 1e6:.0f} MB and their diff: {cost}\n  {cost.output.splitlines()[0]}")


def bioasq(arguments: argparse.Namespace, folder: Path) -> None:
    """The same real articles over and over, in one file."""
    text = gzip.decompress((arguments.data / "backfill/articles.json.gz").read_bytes())
    records = text[text.index(b"[") + 1 : text.rindex(b"]")]
    member, file = gzip.compress(b"," + records, 1), folder / "bioasq.json.gz"
    with file.open("wb") as out:
        out.write(gzip.compress(b'{"articles":[' + records, 1))
        out.writelines(member for _ in range(arguments.gigabytes * 10**9 // len(records)))
        out.write(gzip.compress(b"]}"))
    cost = Workspace(arguments.build, folder / "bioasq").run("import", "articles", file)
    print(f"One BioASQ file of {arguments.gigabytes} GB: {cost}\n  {cost.output.splitlines()[0]}")


def main() -> None:
    arguments = parse_arguments(__doc__, rounds=5, gigabytes=2)
    for benchmark in (pubmed, mesh, bioasq):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(arguments, Path(folder))


if __name__ == "__main__":
    main()
