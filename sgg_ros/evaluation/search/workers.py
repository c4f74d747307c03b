"""Where tasks run: in processes on this machine, or on a Dask cluster."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection

from sgg_ros.errors import Fault, InputError
from sgg_ros.progress import console

_THREAD_LIMITS = (  # the environment variables that the numerical libraries read
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
)
# The detector uses several cores well, and each copy of it takes memory.
_CORES_PER_DETECTOR = 4
_CONNECT_S = 5  # how long a scheduler may take to answer


@contextmanager
def local_workers(count: int | None, perception: str) -> Iterator[Executor]:
    from dask.system import CPU_COUNT  # it knows of affinity and of a container's quota

    with_detector = perception == "model"
    count = count or max(1, CPU_COUNT // (_CORES_PER_DETECTOR if with_detector else 1))
    threads = max(1, CPU_COUNT // count) if with_detector else 1
    # A fork would inherit the folder's lock and the libraries' thread pools.
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    try:
        with ProcessPoolExecutor(count, context, _start_worker, (lifeline, threads)) as pool, our_end:
            yield pool
    except BrokenProcessPool as error:
        raise Fault("a worker died, perhaps for want of memory; resume with fewer --workers") from error


@contextmanager
def cluster_workers(scheduler: str) -> Iterator[Executor]:
    from distributed import Client, KilledWorker

    try:
        asyncio.run(asyncio.wait_for(_greet(scheduler), _CONNECT_S))
    except Exception as error:  # Dask has no common base for its addresses' and protocols' errors
        cause = str(error) or f"no answer in {_CONNECT_S} s"
        raise InputError(f"{scheduler}: cannot reach a Dask scheduler there: {cause}") from error
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its errors are reported below
    with Client(scheduler, set_as_default=False) as client:  # type: ignore[no-untyped-call]
        if not client.nthreads():
            console().print(f"{scheduler}: waiting for workers")
        try:
            yield client.get_executor(pure=False)
        except (CancelledError, KilledWorker) as error:
            raise Fault(f"{scheduler}: the cluster lost a task; run again to resume. {error}") from error
        except (ImportError, RuntimeError) as error:
            raise InputError(f"{scheduler}: is this sgg_ros installed on the cluster? {error}") from error


async def _greet(scheduler: str) -> None:
    """Check that a scheduler answers. A client would hang on a bad address or at the dashboard's port."""
    from distributed import Security
    from distributed.comm.core import connect

    credentials = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
    await (await connect(scheduler, **credentials)).close()  # type: ignore[no-untyped-call]


def _start_worker(lifeline: Connection, threads: int) -> None:
    """Limit a worker's threads. This module imports no numerical library, so none has loaded yet."""
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, str(threads)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # a planner's prints must not end up in the JSON
    threading.Thread(target=_exit_with, args=(lifeline,), daemon=True).start()


def _exit_with(lifeline: Connection) -> None:
    """End the worker when the parent's end of the pipe closes, as it does however the parent ends."""
    lifeline.poll(None)
    os._exit(0)
