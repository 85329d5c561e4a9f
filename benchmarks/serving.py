"""Time a finished run: one comment, in bulk against Detoxify's model, and over HTTP.

python benchmarks/serving.py runs/capsule --texts test.csv
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # benchmarks/ is not installed

import numpy as np
import psutil

import zoo
from benchmarks.measure import isolated, seconds
from preprocess.dataset import read_texts
from preprocess.errors import exit_status

DETOXIFY, PEER_TEXTS, PEER_BATCH = "unitary/toxic-bert", 256, 8


def in_python(run: Path, texts: list[str]) -> list[float]:
    model, by_length = zoo.load(run), sorted(texts, key=len)
    middle = by_length[len(texts) // 2 - 100 :][:200]  # each is scored once, so none is cached
    model.predict("warm up")
    alone = [1000 * seconds(model.predict, text) for text in middle]
    model.predict(texts[:1100])
    rate = len(texts) / seconds(model.predict, texts)
    return [*np.percentile(alone, [50, 99]), rate]


def detoxify_rates(texts: list[str]) -> list[float]:
    """Its weights and its padded batches: in the file's order, and sorted by length."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(DETOXIFY)
    model = AutoModelForSequenceClassification.from_pretrained(DETOXIFY).eval()

    @torch.no_grad()
    def score(some: list[str]) -> None:
        for start in range(0, len(some), PEER_BATCH):
            batch = some[start : start + PEER_BATCH]
            model(**tokenizer(batch, return_tensors="pt", truncation=True, padding=True))

    score(texts[:PEER_BATCH])
    sample = random.Random(0).sample(texts, min(PEER_TEXTS, len(texts)))
    return [len(sample) / seconds(score, some) for some in (sample, sorted(sample, key=len))]


async def client(port: int, texts: list[str], until: float, waits: list[float]) -> int:
    """Send one comment after another, and count the errors. A bare socket spares the cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    errors = 0
    while (began := time.perf_counter()) < until:
        asked = {"comment": {"text": random.choice(texts)}, "requestedAttributes": {"TOXICITY": {}}}
        body = json.dumps(asked).encode()
        head = f"POST /v1alpha1/comments:analyze HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}"
        writer.write(f"{head}\r\n\r\n".encode() + body)
        answer = await reader.readuntil(b"\r\n\r\n")
        size = int(answer.lower().partition(b"content-length:")[2].split()[0])
        errors += b"summaryScore" not in await reader.readexactly(size)
        waits.append(time.perf_counter() - began)
    writer.close()
    return errors


async def load(port: int, texts: list[str], args: argparse.Namespace, pid: int) -> None:
    waits, memory, server = list[float](), [], psutil.Process(pid)
    until = time.perf_counter() + args.seconds
    clients = asyncio.gather(*(client(port, texts, until, waits) for _ in range(args.clients)))
    for _ in range(10):
        await asyncio.sleep(args.seconds / 10)
        memory.append(round(server.memory_info().rss / 1e6))
    errors = sum(await clients)
    median, worst = 1000 * np.percentile(waits, [50, 99])
    print(
        f"HTTP, {args.clients} clients: {len(waits) / args.seconds:.0f} requests/s, median "
        f"{median:.0f} ms, p99 {worst:.0f} ms, {errors} errors; MB after each tenth: {memory}"
    )


def measure(args: argparse.Namespace) -> None:
    texts = [text for text in next(iter(read_texts(args.texts).columns.values())) if text]
    median, worst, rate = isolated(in_python, args.run, texts)
    print(f"one comment of median length: {median:.1f} ms, p99 {worst:.1f} ms")
    print(f"in bulk: {rate:.0f} texts/s", flush=True)
    if not args.no_peer:
        for order, peer in zip(
            ("as filed", "sorted"), isolated(detoxify_rates, texts), strict=True
        ):
            print(f"Detoxify's model, {order}: {peer:.1f} texts/s; ours is {rate / peer:.0f}x")
    command = [sys.executable, "-m", "zoo", "serve", args.run, "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            port = urlsplit(server.stdout.readline().split()[-1]).port or 0
            asyncio.run(load(port, texts, args, server.pid))
        finally:
            server.terminate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("run", type=Path, help="a run folder or an export, with a label named toxic")
    add("--texts", type=Path, required=True, metavar="FILE", help="a table of comments")
    add("--clients", type=int, default=32)
    add("--seconds", type=float, default=300, help="of load over HTTP")
    add("--no-peer", action="store_true", help="skip Detoxify, which needs the extra translate")
    return exit_status(lambda: measure(parser.parse_args()))


if __name__ == "__main__":
    sys.exit(main())
