"""Running jobs on all cores, each in a copy of this process."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from graphlib import TopologicalSorter
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from xomp.backend.tools import ToolError
from xomp.driver.failures import describe

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

Job = Callable[[Callable[[], None]], T]
"""It may call its argument to let the jobs that wait for it start before it ends."""

_RELEASED, _ENDED, _FAILED = range(3)


def run_jobs(
    jobs: Mapping[K, Job[T]],
    source_of: Callable[[K], str],
    waits_for: Mapping[K, Iterable[K]] | None = None,
) -> dict[K, T]:
    """The first failure ends them all. `source_of` gives the file to blame for a crash."""
    if len(jobs) == 1:
        return {key: job(lambda: None) for key, job in jobs.items()}
    order = TopologicalSorter(waits_for or dict.fromkeys(jobs, ()))
    order.prepare()
    forking, cores = multiprocessing.get_context("fork"), len(os.sched_getaffinity(0))
    running: dict[Any, tuple[K, BaseProcess]] = {}
    ready, released, results = list[K](), set[K](), dict[K, T]()
    try:
        while len(results) < len(jobs):
            ready += order.get_ready()
            while ready and len(running) < cores:
                key, (ours, theirs) = ready.pop(0), forking.Pipe(duplex=False)
                worker = forking.Process(target=_work, args=(jobs[key], source_of(key), theirs))
                worker.start()
                theirs.close()
                running[ours] = key, worker
            for pipe in wait(running):
                key, worker = running[pipe]
                state, value = _receive(pipe, source_of(key))
                if key not in released:
                    released.add(key)
                    order.done(key)
                if state == _ENDED:
                    results[key] = value
                    running.pop(pipe)[1].join()
    finally:
        for _, worker in running.values():
            worker.terminate()
            worker.join()
    return results


def _receive(pipe: Any, source: str) -> tuple[int, Any]:
    try:
        state, value = pipe.recv()
    except EOFError:
        raise ToolError.at(source, "the process that was compiling this file ended") from None
    if state == _FAILED:
        raise ToolError(value)
    return state, value


def _work(job: Job[Any], source: str, pipe: Connection) -> None:
    try:
        pipe.send((_ENDED, job(lambda: pipe.send((_RELEASED, None)))))
    except Exception as error:
        pipe.send((_FAILED, describe(error, source)))
    finally:
        sys.stderr.flush()
        # An interruption is for the parent to report.
        os._exit(0)
