"""Score the texts of concurrent requests together, off the event loop."""

import asyncio
import logging
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np

from zoo.serving.refusal import Refusal

# Work is counted in characters. A batch of this size takes a few tenths of a second.
BATCH_WORK, WORK_PER_TEXT = 50_000, 100
MOST_WAITING = 50_000_000

Waiting = tuple[list[str], asyncio.Future[np.ndarray]]


def work_of(texts: list[str]) -> int:
    return sum(map(len, texts)) + WORK_PER_TEXT * len(texts)


def slices(texts: list[str]) -> Iterator[list[str]]:
    start = work = 0
    for end, text in enumerate(texts, 1):
        work += len(text) + WORK_PER_TEXT
        if work >= BATCH_WORK or end == len(texts):
            yield texts[start:end]
            start, work = end, 0


class Batcher:
    """No request waits for company: a batch is whatever arrived while the last one was scored."""

    def __init__(self, score: Callable[[list[str]], np.ndarray]) -> None:
        self.score = score
        self.thread = ThreadPoolExecutor(1)
        self.waiting: deque[Waiting] = deque()
        self.draining: asyncio.Task[None] | None = None
        self.work = 0

    async def scores(self, texts: list[str]) -> list[np.ndarray]:
        """Return a row for each text. A large request goes in slices, so others pass between."""
        work, rows = work_of(texts), list[np.ndarray]()
        if self.work + work > MOST_WAITING:
            raise Refusal(429, "the service is busy; try again shortly")
        self.work += work
        try:
            for some in slices(texts):
                answer = asyncio.get_running_loop().create_future()
                self.waiting.append((some, answer))
                if not self.draining or self.draining.done():
                    self.draining = asyncio.create_task(self.drain())
                rows.extend(await answer)
        finally:
            self.work -= work
        return rows

    async def drain(self) -> None:
        while self.waiting:
            batch, work = [], 0
            while self.waiting and work < BATCH_WORK:
                batch.append(self.waiting.popleft())
                work += work_of(batch[-1][0])
            await self.answer(batch)

    async def answer(self, batch: list[Waiting]) -> None:
        texts = list(chain.from_iterable(some for some, _ in batch))
        try:
            scores = await asyncio.wrap_future(self.thread.submit(self.score, texts))
        except Exception as error:
            if len(batch) > 1:  # only the request that caused it should fail
                for one in batch:
                    await self.answer([one])
            elif not batch[0][1].done():
                # Not the error's message, which could quote the text.
                where = "".join(traceback.format_tb(error.__traceback__))
                logging.getLogger(__name__).error("%s in:\n%s", type(error).__name__, where)
                batch[0][1].set_exception(Refusal(500, "the model failed on this request"))
            return
        for some, future in batch:
            if not future.done():
                future.set_result(scores[: len(some)])
            scores = scores[len(some) :]
