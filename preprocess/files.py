"""Writes that appear whole or not at all, and content hashes."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash

PARTIAL_PREFIX = ".partial-"


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder; it becomes `target` if the block succeeds.

    The path has the target's own name, so writers that choose a format by suffix still can.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=PARTIAL_PREFIX, dir=target.parent))
    try:
        yield scratch / target.name
        for path in scratch.rglob("*"):
            if path.is_file():
                with path.open("r+b") as written:
                    os.fsync(written.fileno())
        (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def hashed(value: object) -> str:
    """Hash anything that JSON can hold."""
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())


def digest(path: Path) -> str:
    """Hash a file's content at several GB/s. It detects change; it is not cryptographic."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
