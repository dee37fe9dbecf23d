"""Times a training step against PyTorch's, and LitMC's prediction against Binary BERT's.

Each side trains in a process of its own, so that its peak memory can be read, and the two take turns. Both
use dropout, AdamW and clipping, and train the word embeddings too.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import parse_arguments

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
LABELS = 10


def serve_pytorch(name: str, batch: int, tokens: int, labels: int) -> None:
    """The twin of crates/cli/examples/train_step.rs."""
    import torch
    from transformers import AutoModel

    torch.set_num_threads(int(os.environ["RAYON_NUM_THREADS"]))
    backbone = AutoModel.from_pretrained(name, add_pooling_layer=False).train()
    head = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(backbone.config.hidden_size, labels))
    parameters = [*backbone.parameters(), *head.parameters()]
    optimizer = torch.optim.AdamW(parameters, lr=2e-5, weight_decay=0, fused=True)
    ids = (1000 + torch.arange(batch * tokens) % 20_000).reshape(batch, tokens)
    gold = (torch.arange(labels) % 3 == 0).float().expand(batch, labels)
    for _ in sys.stdin:
        start = time.perf_counter()
        logits = head(backbone(ids).last_hidden_state[:, 0])
        torch.nn.functional.binary_cross_entropy_with_logits(logits, gold).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        print(time.perf_counter() - start, flush=True)


def take_turns(commands: list[list[str]], rounds: int) -> list[tuple[float, float]]:
    """Each worker's median seconds, after a first step to warm up where there are several, and its peak GB."""
    pipe = subprocess.PIPE
    workers = [subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) for command in commands]

    def step(worker: subprocess.Popen[str]) -> float:
        assert worker.stdin and worker.stdout
        worker.stdin.write("\n")
        return float(worker.stdout.readline() or sys.exit("a worker failed"))

    times = [[step(worker) for worker in workers] for _ in range(rounds)]
    results = []
    for column, worker in enumerate(workers):
        assert worker.stdin
        worker.stdin.close()
        peak = os.wait4(worker.pid, 0)[2].ru_maxrss * 1024 / 1e9
        results.append((statistics.median(row[column] for row in times[1:] or times), peak))
    return results


def compare_prediction(litlabel: Path, hoc: Path) -> None:
    """A model's speed does not depend on how long it was trained, so these are trained for a few steps."""
    with tempfile.TemporaryDirectory() as workspace:

        def run(*arguments: str | Path) -> float:
            start = time.perf_counter()
            subprocess.run([litlabel, "-w", workspace, *arguments], check=True, capture_output=True)
            return time.perf_counter() - start

        dev = Path(workspace, "dev.tsv")
        dev.write_text("".join((hoc / "dev.tsv").read_text().splitlines(keepends=True)[:3]))
        for split, path in [("train", hoc / "train.tsv"), ("dev", dev), ("test", hoc / "test.tsv")]:
            run("import", "articles", path, "--split", split)
        seconds = []
        for method in ["litmc", "binary"]:
            # Enough articles for every label to occur: one without an example would get no backbone.
            settings = ["--limit=100", "--epochs=1", "--set=label_epochs=0"]
            run("train", "--method", method, "--run", method, *settings)
            seconds.append(run("predict", "--run", method, "--split", "test"))
    print(f"Predicting HoC's test split: LitMC {seconds[0]:.1f} s, Binary BERT {seconds[1]:.1f} s")
    print(f"  ratio {seconds[1] / seconds[0]:.2f}")


def main() -> None:
    if sys.argv[1:2] == ["--serve"]:
        return serve_pytorch(sys.argv[2], *map(int, sys.argv[3:]))
    arguments = parse_arguments(__doc__, rounds=6)
    worker = str(arguments.build / "examples/train_step")

    shape = [MINILM, "16", "256", str(LABELS)]
    ours, theirs = take_turns([[worker, *shape], [sys.executable, __file__, "--serve", *shape]], arguments.rounds)
    print(f"A step of {MINILM} on 16 texts of 256 tokens, {arguments.threads} threads")
    for name, (seconds, peak) in [("litlabel", ours), ("PyTorch", theirs)]:
        print(f"  {name:10}{seconds:6.2f} s{peak:6.2f} GB")
    print(f"  ratio     {ours[0] / theirs[0]:6.2f}  {ours[1] / theirs[1]:6.2f}")
    [(seconds, peak)] = take_turns([[worker, "google-bert/bert-base-cased", "16", "512", str(LABELS)]], 1)
    print(f"A step of bert-base on 16 texts of 512 tokens: {seconds:.1f} s, {peak:.2f} GB")
    compare_prediction(arguments.build / "litlabel", arguments.data / "hoc")


if __name__ == "__main__":
    main()
