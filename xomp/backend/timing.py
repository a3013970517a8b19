"""Where the time of a build goes, for `--time-passes`."""

import sys
import time
from collections.abc import Generator
from contextlib import contextmanager

_spent: list[tuple[str, float]] = []
_within = [0.0]
"""For each phase that is under way, the time that the phases inside it have taken."""


@contextmanager
def timed(phase: str) -> Generator[None]:
    """Phases may nest. Each is charged only the time that no inner one is."""
    start = time.perf_counter()
    _within.append(0.0)
    try:
        yield
    finally:
        seconds = time.perf_counter() - start
        _spent.append((phase, seconds - _within.pop()))
        _within[-1] += seconds


@contextmanager
def reported(wanted: bool) -> Generator[None]:
    """Prints the phases of the work inside, which add up to its total."""
    _spent.clear()
    with timed("other"):
        yield
    total = sum(seconds for _, seconds in _spent)
    for phase, seconds in (*_spent, ("total", total)) if wanted else ():
        print(f"{seconds * 1000:9.1f} ms  {phase}", file=sys.stderr)
