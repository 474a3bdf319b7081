"""A pool of threads for kernels that release the GIL."""

import multiprocessing
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def available_cores() -> int:
    """The cores that this process may use. A worker process leaves them to its parent to share."""
    if multiprocessing.parent_process() is not None:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, "elevator-env")


if hasattr(os, "register_at_fork"):
    # A forked child inherits the pool but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run_together(work: Callable[[T], R], shares: Iterable[T]) -> list[R]:
    """Do one share here and each other one on its own thread."""
    own, *others = shares
    futures = [_pool(len(others)).submit(work, share) for share in others]
    try:
        return [work(own), *(future.result() for future in futures)]
    finally:
        # No thread may outlive the call, even an interrupted one: they write to shared memory.
        for future in futures:
            future.exception()
