"""Times litlabel against sentence-transformers, from text to vectors, on the same sentences and threads.

Both stay loaded and take turns, so a change in the machine's speed meets both alike. The peer gets its
best batch size.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

BATCH_SIZES = (16, 32, 64, 128)


def parse_arguments() -> argparse.Namespace:
    data = Path(os.environ.get("LITLABEL_DATA", "."))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="cargo's release folder")
    parser.add_argument("--articles", type=Path, default=data / "backfill/articles.json.gz")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--sentences", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    if not arguments.articles.is_file():
        parser.error(f"no {arguments.articles}; name real articles with `make bench BENCH='--articles FILE'`")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # Both tokenizers and litlabel's forward pass run on rayon; it reads this when it starts.
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(arguments.threads)
    peer = SentenceTransformer(arguments.model, device="cpu")
    command = [arguments.build / "examples/encode", arguments.model, arguments.articles, str(arguments.sentences)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as worker:
        requests, replies = worker.stdin, worker.stdout
        assert requests and replies
        opening = json.loads(replies.readline() or sys.exit("litlabel's worker failed"))
        sentences = opening["sentences"]

        def time_ours() -> float:
            requests.write("\n")
            return float(replies.readline())

        def time_peer(batch_size: int) -> float:
            start = time.perf_counter()
            peer.encode(sentences, batch_size=batch_size)
            return time.perf_counter() - start

        difference = float(abs(peer.encode(sentences).flatten() - opening["vectors"]).max())
        if difference > 1e-4:
            sys.exit(f"the two disagree by {difference}, so their times cannot be compared")
        batch_size = min(BATCH_SIZES, key=time_peer)
        rounds = [(time_ours(), time_peer(batch_size)) for _ in range(arguments.rounds)]

    count, ratios = len(sentences), [theirs / ours for ours, theirs in rounds]
    tokens = opening["tokens"] / count
    print(f"{arguments.model}, {count} sentences of {tokens:.1f} tokens, {arguments.threads} threads")
    for column, name in enumerate(["litlabel", f"sentence-transformers (batch {batch_size})"]):
        print(f"  {name:36}{count / statistics.median(times[column] for times in rounds):8.1f} sentences/s")
    print(f"  ratio {statistics.median(ratios):.2f} (rounds: {min(ratios):.2f} to {max(ratios):.2f})")
    print(f"  largest difference between the vectors {difference:.1e}")


if __name__ == "__main__":
    main()
