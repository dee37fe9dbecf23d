"""What the benchmarks share: their options, and running a command under a stopwatch."""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


def parse_arguments(description: str | None, **numbers: int) -> argparse.Namespace:
    """Every script takes these options, and ignores those of the others."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, required=True, help="cargo's release folder")
    parser.add_argument("--data", type=Path, default=Path(os.environ.get("LITLABEL_DATA", ".")))
    parser.add_argument("--device", default="cpu")
    for name, default in {"threads": os.cpu_count(), **numbers}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_known_args()[0]
    if not (arguments.data / "backfill").is_dir():
        parser.error(f"{arguments.data} does not hold the real data; name its folder with LITLABEL_DATA")
    # Both tokenizers and litlabel run on rayon, which reads this when it starts.
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    return arguments


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str
    core_seconds: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        megabytes = max(self.megabytes, other.megabytes)
        return Cost(self.seconds + other.seconds, megabytes, other.output, self.core_seconds + other.core_seconds)

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"

    def json(self) -> Any:
        return json.loads(self.output)


def measure(*command: str | Path, code: int = 0) -> Cost:
    """GNU time reads the peak, because a child of this process would inherit this one's."""
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M %U %S", *command], capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != code:
        sys.exit(f"{command} ended with {done.returncode}\n{done.stderr}")
    kilobytes, user, system = map(float, done.stderr.split()[-3:])
    return Cost(seconds, kilobytes * 1024 / 1e6, done.stderr if code else done.stdout, user + system)


@dataclass
class Workspace:
    build: Path
    folder: Path

    def run(self, *arguments: str | Path) -> Cost:
        return measure(self.build / "litlabel", "-w", self.folder, *arguments)

    def import_releases(self, data: Path) -> None:
        """The whole vocabularies of 2018 and 2019."""
        mesh = data / "mesh/rebuilt"
        self.run("import", "mesh", "--release=2018", mesh / "desc2018.gz", mesh / "supp2018.gz")
        self.run("import", "mesh", "--release=2019", mesh / "desc2019.gz")
