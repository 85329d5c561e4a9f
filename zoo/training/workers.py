"""Folds side by side, each in a process with its own share of the cores and GPUs."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from preprocess.errors import InputError
from zoo.device import THREADS_VARIABLE, usable_cores

if TYPE_CHECKING:
    from zoo.training.job import FoldJob, FoldResult

THREAD_VARIABLES = (
    THREADS_VARIABLE,
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)

_worker: dict[str, Any] = {}


def visible_gpus() -> list[str]:
    """List CUDA's device names without starting a backend, which would hold GPU memory."""
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in chosen.split(",") if name.strip() not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listed = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    return [name for name in listed.split() if name.startswith("GPU-")]


def shares(workers: int, cores: int, gpus: Sequence[str]) -> list[dict[str, str]]:
    """Return each worker's environment. There are never more threads than cores."""
    workers = min(workers, cores)
    threads = dict.fromkeys(THREAD_VARIABLES, str(cores // workers))
    return [
        threads | ({"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if gpus else {})
        for slot in range(workers)
    ]


def run_folds(
    job: "FoldJob", folds: Sequence[int], workers: int, isolated: bool = False
) -> Generator["FoldResult", None, None]:
    """Yield each fold's result as it finishes. Closing the iterator stops the workers."""
    workers = min(workers, len(folds), usable_cores())
    if workers <= 1 and not isolated:
        yield from (job.run(fold, bar_line=0) for fold in folds)
        return
    context = multiprocessing.get_context("spawn")  # no backend survives a fork
    slots = context.SimpleQueue()
    for slot in range(workers):
        slots.put(slot)
    watched, lifeline = context.Pipe(duplex=False)
    environments = shares(workers, usable_cores(), visible_gpus())
    # Pickled here, so that a worker has its environment before the job imports a user's module.
    arguments = (slots, environments, watched, pickle.dumps(job))
    with ProcessPoolExecutor(workers, context, start_worker, arguments) as pool, lifeline:
        try:
            for finished in as_completed([pool.submit(run_fold, fold) for fold in folds]):
                yield finished.result()
        except BrokenProcessPool:
            raise InputError(
                "a worker died, most likely for lack of memory; finished folds are kept, so "
                "repeat the command with fewer --workers"
            ) from None
        pool.shutdown()


def limit_threads(cores: int) -> None:
    """Call this before a backend starts."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(cores)))
    usable_cores.cache_clear()
    threadpool_limits(cores)


def start_worker(slots: Any, shared: list[dict[str, str]], watched: Connection, job: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=exit_with_parent, args=(watched,), daemon=True).start()
    slot = slots.get()
    os.environ.update(shared[slot])
    limit_threads(int(shared[slot][THREADS_VARIABLE]))
    if hasattr(os, "sched_setaffinity"):  # JAX sizes its thread pool by this alone
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[slot :: len(shared)])
    _worker.update(slot=slot, job=pickle.loads(job))


def exit_with_parent(watched: Connection) -> None:
    """The pipe closes when the parent gives up, and also when it is killed outright."""
    with suppress(EOFError, OSError):
        watched.recv()
    os._exit(1)


def run_fold(fold: int) -> "FoldResult":
    return _worker["job"].run(fold, bar_line=_worker["slot"])
