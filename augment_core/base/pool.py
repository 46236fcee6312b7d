"""A process pool that cannot hang and leaves no worker behind.

The standard pools share one result pipe, so a worker killed while writing to it blocks the
parent for good, and their workers outlive a killed parent. Here each has a pipe of its own.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from augment_core.base.errors import Option, RunError

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_SMALL_JOB = 4_000_000  # bytes of text, which take about as long as starting workers
_RESULTS_AHEAD = 4  # per worker, so that a slow reader does not fill the memory


def workers_for(requested: int | None, text_bytes: int) -> int:
    if requested is not None:
        return requested
    if text_bytes < _SMALL_JOB:
        return 1
    import joblib

    # Unlike `os.cpu_count`, it respects the affinity mask and a container's CPU quota.
    return int(joblib.cpu_count())


def parallel_map(
    function: Callable[[S, T], R], shared: S, tasks: Sequence[T], workers: int, *, fork: bool = True
) -> Generator[R, None, None]:
    """`function(shared, task)` for each task, in order. One worker means this process."""
    if min(workers, len(tasks)) <= 1:
        yield from (function(shared, task) for task in tasks)
        return
    # Forked workers start at once and share the mapped corpus; only Linux forks safely.
    context: Any = multiprocessing.get_context(
        "fork" if fork and sys.platform == "linux" else "spawn"
    )
    processes, pipes = [], []
    try:
        for _ in range(min(workers, len(tasks))):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, function, shared), daemon=True)
            process.start()
            theirs.close()
            processes.append(process)
            pipes.append(ours)
        yield from _exchange(pipes, tasks)
    finally:
        for process in processes:
            process.kill()
        for process in processes:
            process.join()


def _exchange(idle: list[Any], tasks: Sequence[Any]) -> Generator[Any, None, None]:
    """Hand tasks to the pipes of idle workers, and give their results in the tasks' order."""
    window = _RESULTS_AHEAD * len(idle)
    busy: dict[Any, int] = {}  # the number of each pipe's task
    results: dict[int, tuple[bool, Any]] = {}
    sent = 0
    for wanted in range(len(tasks)):
        try:
            while True:
                while idle and sent < min(len(tasks), wanted + window):
                    pipe = idle.pop()
                    pipe.send(tasks[sent])
                    busy[pipe] = sent
                    sent += 1
                if wanted in results:
                    break
                ready: list[Any] = wait(busy)
                for pipe in ready:
                    results[busy.pop(pipe)] = pipe.recv()
                    idle.append(pipe)
        except (EOFError, OSError):
            raise RunError(
                "A worker died, perhaps for lack of memory. Run the same command again, "
                "with fewer ",
                Option("--workers"),
                " if it recurs.",
            ) from None
        succeeded, result = results.pop(wanted)
        if not succeeded:
            raise result
        yield result


def _serve(pipe: Connection, function: Callable[[Any, Any], Any], shared: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    multiprocessing.current_process().daemon = False  # so that it may have workers of its own
    try:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
        while True:
            task = pipe.recv()
            try:
                reply = True, function(shared, task)
            except Exception as error:
                reply = False, error
            pipe.send(reply)
    except (EOFError, OSError, MemoryError, RuntimeError):  # the last: no memory for a thread
        os._exit(1)  # the parent says what happened


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
