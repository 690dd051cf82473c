"""Setting up the server's own processes."""

import os

from threadpoolctl import threadpool_limits

from artglance.process import tune_process


def single_threaded() -> None:
    """Give each numeric library one thread: our parallelism is by process."""
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for those to come
    threadpool_limits(1)
    tune_process()
