"""Times litlabel against sentence-transformers and ONNX Runtime, from text to vectors, on the same sentences.

All stay loaded and take turns, so a change in the machine's speed meets them alike. The peers get their best
batch size, with the sentences sorted by length.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from common import measure, parse_arguments

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_SIZES = (8, 16, 32, 64, 128)


class Worker:
    """crates/cli/examples/encode.rs."""

    def __init__(self, arguments: argparse.Namespace, model: str, count: int, precision: str, threads: int) -> None:
        articles = arguments.data / "backfill/articles.json.gz"
        command = [arguments.build / "examples/encode", model, articles, str(count), precision, arguments.device]
        pipe, environment = subprocess.PIPE, {**os.environ, "RAYON_NUM_THREADS": str(threads)}
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1, env=environment)
        self.opening = json.loads(self.reply())

    def reply(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline() or sys.exit("litlabel's worker failed")


def run(*workers: Worker) -> None:
    for worker in workers:
        assert worker.process.stdin
        worker.process.stdin.write("\n")
    for worker in workers:
        worker.reply()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def take_turns(sides: dict[str, Callable[[], object]], count: int, rounds: int) -> dict[str, float]:
    """Prints and returns each side's sentences a second."""
    times = [[seconds(work) for work in sides.values()] for _ in range(rounds)]
    rates = {name: count / statistics.median(row[column] for row in times) for column, name in enumerate(sides)}
    for name, rate in rates.items():
        print(f"  {name:36}{rate:8.1f} sentences/s")
    return rates


def at_best_batch_size(encode: Callable[..., Any], sentences: list[str]) -> Callable[[], Any]:
    best = min(BATCH_SIZES, key=lambda size: seconds(partial(encode, sentences[::3], batch_size=size)))
    return partial(encode, sentences, batch_size=best)


def onnx_encoder(tokenizer: Any, threads: int) -> Callable[..., Any]:
    """MiniLM after ONNX Runtime's own dynamic quantization."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from onnxruntime.quantization import quantize_dynamic

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads that go on spinning would slow whoever has the next turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    with tempfile.TemporaryDirectory() as folder:
        exact, quantized = Path(folder, "exact.onnx"), Path(folder, "int8.onnx")
        exact.write_bytes(Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")).read_bytes())
        quantize_dynamic(exact, quantized)
        session = onnxruntime.InferenceSession(quantized, options)

    def encode(sentences: list[str], batch_size: int) -> list[Any]:
        ordered, vectors = sorted(sentences, key=len), []
        for start in range(0, len(ordered), batch_size):
            batch = dict(tokenizer(ordered[start : start + batch_size], padding=True, return_tensors="np"))
            vectors.append((session.run(None, batch)[0] * batch["attention_mask"][..., None]).sum(1))
        return vectors

    return encode


def compare(arguments: argparse.Namespace, model: str, count: int, peak: float) -> None:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(arguments.threads)
    on_cpu = arguments.device == "cpu"
    fast, peer = (
        "int8" if on_cpu else "f16",
        SentenceTransformer(model, device=arguments.device.replace("metal", "mps")),
    )
    exact, quick = (Worker(arguments, model, count, precision, arguments.threads) for precision in ("f32", fast))
    sentences, lengths = exact.opening["sentences"], exact.opening["tokens"]
    theirs, ours, rounded = (
        torch.tensor(vectors).reshape(count, -1)
        for vectors in (peer.encode(sentences), exact.opening["vectors"], quick.opening["vectors"])
    )
    if (difference := float((theirs - ours).abs().max())) > 1e-4:
        sys.exit(f"the two disagree by {difference}, so their times cannot be compared")

    print(f"{model}, {count} sentences of {statistics.mean(lengths):.1f} tokens, {arguments.threads} threads")
    sides: dict[str, Callable[[], object]] = {
        "litlabel f32": partial(run, exact),
        f"litlabel {fast}": partial(run, quick),
    }
    sides["sentence-transformers"] = at_best_batch_size(peer.encode, sentences)
    if model == MINILM and on_cpu:
        sides["ONNX Runtime int8"] = at_best_batch_size(onnx_encoder(peer.tokenizer, arguments.threads), sentences)
    rates = take_turns(sides, count, arguments.rounds)
    for own, other in [(own, other) for own in list(rates)[:2] for other in list(rates)[2:]]:
        print(f"  {own} over {other}: {rates[own] / rates[other]:.2f}")
    cosines = torch.nn.functional.cosine_similarity(ours, rounded)
    print(f"  cosine of {fast} to f32: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    print(f"  largest difference of f32 to sentence-transformers: {difference:.1e}")
    if on_cpu:
        config = peer[0].auto_model.config
        width, inner = config.hidden_size, config.intermediate_size
        work = config.num_hidden_layers * statistics.mean(4 * n * width * (2 * width + inner + n) for n in lengths)
        used = rates["litlabel f32"] * work / 1e9
        print(f"  f32 uses {used:.0f} of the measured peak of {peak:.0f} GFLOP/s: {used / peak:.0%}")


def compare_threads(arguments: argparse.Namespace) -> None:
    one, other, two = (Worker(arguments, MINILM, arguments.sentences, "int8", threads) for threads in (1, 1, 2))
    print("Threads, in int8")
    sides: dict[str, Callable[[], object]] = {
        "one thread": partial(run, one),
        "two threads": partial(run, two),
        "each of two processes": partial(run, one, other),
    }
    alone, together, apart = take_turns(sides, arguments.sentences, arguments.rounds).values()
    print(f"  two threads over one: {together / alone:.2f}; two processes over one: {2 * apart / alone:.2f}")


def main() -> None:
    arguments = parse_arguments(__doc__, sentences=2000, rounds=5)
    peak = float(measure(arguments.build / "examples/peak").output)
    compare(arguments, MINILM, arguments.sentences, peak)
    compare(arguments, "google-bert/bert-base-cased", arguments.sentences // 8, peak)
    if arguments.device == "cpu":
        compare_threads(arguments)


if __name__ == "__main__":
    main()
