"""Spread work over threads. The kernels, OpenCV and FFmpeg all release the interpreter while they run."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

import cv2
from threadpoolctl import threadpool_limits

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(3, CORES)  # each holds a stretch of film, so their number is capped to bound memory


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Our arrays are small, so OpenCV's and BLAS's own threads would only spin on the cores that workers need."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)


def ordered_map[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int = WORKERS
) -> Iterator[Result]:
    """Like `map`, on threads. Jobs are drawn only as workers come free, so a long supply needs little memory."""
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(function, job))
            del job
            if len(busy := [future for future in pending if not future.done()]) > workers:
                wait(busy, return_when=FIRST_COMPLETED)
            while pending and pending[0].done():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
