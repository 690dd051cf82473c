"""Pools of low-priority processes, for commands that work on every core."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

from artglance_server.runtime.processes import single_threaded

NICENESS = 10  # a server on the same machine comes first


def cores() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return len(usable) if usable else os.cpu_count() or 1


def start_pool(count: int) -> ProcessPoolExecutor:
    # Forking a process that has threads, or has run OpenMP, can hang.
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _initialize)


def _initialize() -> None:
    single_threaded()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
