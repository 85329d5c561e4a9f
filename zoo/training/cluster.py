"""Folds as tasks on a Ray cluster. The job and its results travel as values, never as files."""

import logging
import os
import pickle
import socket
import sys
import threading
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from preprocess.errors import InputError
from zoo.extras import import_extra
from zoo.training.workers import limit_threads

if TYPE_CHECKING:
    from zoo.training.job import FoldJob, FoldResult

MOST_CORES = 4  # for one fold; beyond that, more folds at once do more
RETRIES, CONNECT_SECONDS = 3, 10

_connecting = threading.Lock()


@dataclass(frozen=True)
class Resources:
    cores: list[int]  # of each node that has any
    gpus: int

    def cores_each(self, folds: int) -> int:
        return max(1, min(sum(self.cores) // max(folds, self.gpus), MOST_CORES, *self.cores))

    def slots(self, folds: int) -> int:
        return self.gpus or max(1, sum(self.cores) // self.cores_each(folds))


def connect(address: str) -> Resources:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = import_extra("ray", "ray")
    with _connecting:
        if not ray.is_initialized():
            try:
                if address != "auto":  # Ray would keep trying a wrong address for many minutes
                    place = urlsplit(f"//{address.rpartition('//')[2]}")
                    socket.create_connection(
                        (place.hostname, place.port or 0), CONNECT_SECONDS
                    ).close()
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"no Ray cluster answers at {address}; give the HOST:PORT that "
                    f"`ray start --head` printed: {error}"
                ) from None
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    cores = [int(node["CPU"]) for node in nodes if node.get("CPU")]
    return Resources(cores, int(sum(node.get("GPU", 0) for node in nodes)))


def packed(job: "FoldJob") -> bytes:
    """A user's own factory goes by value, since the nodes cannot import it."""
    from ray import cloudpickle

    factory = getattr(job.learner, "factory", type(job.learner))
    if factory.__module__.partition(".")[0] not in ("zoo", "__main__"):
        cloudpickle.register_pickle_by_value(sys.modules[factory.__module__])
    return cloudpickle.dumps(job)


def fold_task(job: bytes, fold: int, cores: int) -> "FoldResult":
    limit_threads(cores)
    return pickle.loads(job).run(fold)


def run_folds(
    job: "FoldJob", folds: Sequence[int], address: str
) -> Generator["FoldResult", None, None]:
    """Yield each fold's result as it finishes. A fold whose worker or node dies starts again."""
    resources = connect(address)
    import ray

    cores, gpus = resources.cores_each(job.folds.count), min(1, resources.gpus) * job.learner.on_gpu
    # A process for each fold: a backend's threads and GPU are fixed when it starts.
    options: Any = {"num_cpus": cores, "num_gpus": gpus, "max_retries": RETRIES, "max_calls": 1}
    task, shared = ray.remote(**options)(fold_task), ray.put(packed(job))
    pending = [task.remote(shared, fold, cores) for fold in folds]
    try:
        while pending:
            [finished], pending = ray.wait(pending)
            yield ray.get(finished)
    except ray.exceptions.RayError as error:
        if isinstance(cause := getattr(error, "cause", None), InputError):
            raise cause from None
        raise InputError(
            "a fold failed on the cluster; check that each node has this version of toxic-zoo and "
            f"enough memory, then repeat the command, which keeps finished folds: {cause or error}"
        ) from None
    finally:
        for unwanted in pending:
            ray.cancel(unwanted, force=True)
