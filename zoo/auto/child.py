"""Train one run in a process of its own, which can be stopped and gives its memory back."""

import multiprocessing
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

from preprocess.errors import exit_status
from zoo.config import RunConfig
from zoo.folder import RunFolder
from zoo.training import runner
from zoo.training.execution import Execution
from zoo.training.workers import exit_with_parent

POLL_SECONDS = 0.25


def train_before(
    deadline: float,
    config: RunConfig,
    folder: RunFolder,
    execution: Execution,
    say: Callable[[str], None],
) -> bool:
    """Return False if it was stopped, as soon as it was clear that it would miss the deadline."""
    workers = execution.folds_at_once(config.recipe.folds)
    context = multiprocessing.get_context("spawn")
    watched, lifeline = context.Pipe(duplex=False)
    process = context.Process(target=train, args=(config, folder, execution, say, watched))
    process.start()
    try:
        finished, end = 0, time.monotonic()
        while process.is_alive() and max(end, time.monotonic()) < deadline:
            process.join(POLL_SECONDS)
            if len(facts := folder.finished_folds().values()) > finished:
                finished = len(facts)
                each = min(own["fit_seconds"] + own["score_seconds"] for own in facts)
                end = time.monotonic() + each * ((config.recipe.folds - finished) // workers)
        return not process.is_alive()
    finally:
        lifeline.close()
        process.join()


def train(
    config: RunConfig,
    folder: RunFolder,
    execution: Execution,
    say: Callable[[str], None],
    watched: Connection,
) -> None:
    threading.Thread(target=exit_with_parent, args=(watched,), daemon=True).start()

    def body() -> None:
        runner.run(config, folder.path, execution, say, describe_data=False)

    sys.exit(exit_status(body))
