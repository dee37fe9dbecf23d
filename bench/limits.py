"""Times the refusal of input past each limit, under a memory cap of 1 GB, and records of ten times the size."""

import gzip
import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from common import Workspace, measure, parse_arguments

HUGE = 100 << 20
CAPPED = ["sh", "-c", 'ulimit -d 976562 && exec "$@"', "sh"]
RECORDS: dict[str, Callable[[int, str], str]] = {
    "PubMed XML": lambda pmid, text: (
        f"<PubmedArticleSet><MedlineCitation><PMID>{pmid}</PMID><Article><Abstract><AbstractText>{text}"
        "</AbstractText></Abstract></Article></MedlineCitation></PubmedArticleSet>"
    ),
    "JSON Lines": lambda pmid, text: json.dumps({"pmid": pmid, "abstract": text}) + "\n",
    "MEDLINE": lambda pmid, text: f"PMID- {pmid}\nAB  - " + text.replace(". ", ".\n      ") + "\n",
    "RIS": lambda pmid, text: f"TY  - JOUR\nAN  - {pmid}\nAB  - {text}\nER  - \n",
    "CSV": lambda pmid, text: f'pmid,abstract\n{pmid},"{text}"\n',
}


def over_the_limit() -> Iterator[tuple[str, bytes]]:
    for name, record in RECORDS.items():
        yield f"a record of 100 MB in {name}", record(1, "a" * HUGE).encode()
    for name, opening, item in [
        ("XML elements", b"<PubmedArticleSet><PubmedArticle>", b"<a/>"),
        ("XML nesting", b"<PubmedArticleSet><PubmedArticle>", b"<a>"),
        ("MEDLINE fields", b"PMID- 1\n", b"AB  -\n"),
        ("JSON values", b'{"title": [', b"0,"),
        ("JSON nesting", b'{"title": ', b"["),
        ("CSV cells", b"id,title\n", b","),
        ("items of a list", b"title,labels\nMoss,", b"a;"),
    ]:
        yield name, opening + item * (60_000_000 // len(item))
    yield "10 GB in gzip", gzip.compress(b"id,title\n") + gzip.compress(b"\n" * HUGE) * 100
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("a.gz", gzip.compress(b"<PubmedArticleSet>") + gzip.compress(b"<!---->" * (HUGE // 7)) * 100)
    yield "10 GB in gzip in zip", archive.getvalue()


def main() -> None:
    arguments = parse_arguments(__doc__)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file, workspace = folder / "file", Workspace(arguments.build, folder / "workspace")

        def refuse(what: str, *command: str | Path, code: int = 3) -> None:
            cost = measure(*CAPPED, arguments.build / "litlabel", "-w", workspace.folder, *command, code=code)
            print(f"  {what:36}{cost} {cost.output.splitlines()[1][:70]}")

        print("Refusals")
        for what, content in over_the_limit():
            file.write_bytes(content)
            refuse(what, "import", "articles", file)
        file.write_text("name\n" + "".join(f"Label {number}\n" for number in range(5_000_000)))
        refuse("5 million labels", "import", "labels", file)
        file.write_text("text,label\n" + "".join(f"Text {number},Label {number}\n" for number in range(10_000)))
        workspace.run("import", "articles", file)
        refuse("10,000 labels to train", "train", "--method=tfidf", code=1)
        sizes = [
            "hidden_size",
            "intermediate_size",
            "num_hidden_layers",
            "num_attention_heads",
            "max_position_embeddings",
        ]
        (folder / "config.json").write_text(json.dumps(dict.fromkeys(sizes, 10**9)))
        refuse("a model's dimensions", "embed", "--model", folder, code=1)

        print("Import and `backfill --method match` of 10,000 records of 10 sentences, and of 100")
        (folder / "labels").write_text("name\nPeat Moss\n")
        for what, record in RECORDS.items():
            times = []
            for sentences in (10, 100):
                text = (
                    "In plot {} the peat moss (Fig. 2) grew faster than the ferns of the nearby wood did. " * sentences
                )
                file.write_text("".join(record(pmid, text.replace("{}", str(pmid))) for pmid in range(10_000)))
                own = Workspace(arguments.build, folder / f"{what}{sentences}")
                own.run("import", "labels", folder / "labels")
                times.append(
                    (own.run("import", "articles", file) + own.run("backfill", "--labels", "--method=match")).seconds
                )
            print(f"  {what:12}{times[0]:6.2f} s{times[1]:6.2f} s, {times[1] / times[0]:.1f} times")

        times = []
        for width in (100, 1000):
            header = "title," + ",".join(f"Label {number}" for number in range(width))
            file.write_text(header + "".join(f"\nText {row}" + ",0,1" * (width // 2) for row in range(5000)))
            times.append(Workspace(arguments.build, folder / f"wide{width}").run("import", "articles", file).seconds)
        print(f"Import of 5,000 rows with 100 label columns, and with 1,000: {times[1] / times[0]:.1f} times")


if __name__ == "__main__":
    main()
