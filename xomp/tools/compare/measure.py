"""Builds a program with and without a pipeline, and measures both."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from xomp.backend.timing import reported
from xomp.backend.tools import ToolError, forked
from xomp.dialects.reader import print_module
from xomp.driver import program
from xomp.driver.launch import file_in_memory
from xomp.driver.options import Inputs, Options
from xomp.driver.pipeline import STAGES
from xomp.transforms.device.profile import ENTER, LEAVE, SWITCH, ProfileKernelsPass

_LOG = re.compile(
    rf"{ENTER}(?P<entered>.*)|{LEAVE}(?P<seconds>\S+) (?P<left>.*)"
    r"|Copying data from (?P<side>host|device) to \w+,.*? Size=(?P<size>\d+)"
)
_LOG_TRANSFERS = {"LIBOMPTARGET_INFO": "32"}
_LOGGING_SECONDS, _LOGGING_FACTOR = 30, 100
"""The most that logging is taken to add to a run, and to multiply it by."""


@dataclass
class Times:
    """Seconds, over the timed runs."""

    runs: list[float] = field(default_factory=list[float])
    best: float = 0
    median: float = 0
    spread: float = 0
    """From the best to the worst."""

    def add(self, seconds: float) -> None:
        self.runs.append(seconds)
        self.best, self.median = min(self.runs), statistics.median(self.runs)
        self.spread = max(self.runs) - self.best


@dataclass
class Costs:
    seconds: Times = field(default_factory=Times)
    launches: int = 0
    transfers: int = 0
    bytes_to_device: int = 0
    bytes_from_device: int = 0


@dataclass
class Measurement:
    output: str
    status: int
    total: Costs
    kernels: dict[str, Costs]
    """By the file and line of the target construct. Their costs include their own maps."""


@dataclass(frozen=True)
class Schedule:
    """A seed of the interpreter, at which the pipeline gives what the baseline does at none."""

    seed: int
    baseline: str
    pipeline: str


@dataclass
class Comparison:
    verdict: Literal["agree", "differ", "both failed"]
    changed: bool
    """Whether the pipeline made any difference to the lowered IR."""
    baseline: Measurement
    pipeline: Measurement
    seeds: int
    differing_seeds: list[Schedule]


def measure_both(
    inputs: Inputs, options: Options, argv: Sequence[str], repeat: int, seeds: int
) -> Comparison:
    STAGES.insert_before("omp-outline-kernels", ProfileKernelsPass)
    # The baseline comes first, because loading a plugin may change xomp's own tables.
    plain = replace(options, pipeline=None, plugins=(), print_after=(), time_passes=False)
    modules: list[ModuleOp] = []
    programs: list[Path] = []
    for each in plain, options:
        with reported(each.time_passes):
            modules.append(program.lower_sources(inputs.sources, each))
            code = program.executable_of(modules[-1], inputs, each)
        programs.append(file_in_memory("xomp-program", code))
    before, after = measurements = [_count(executable, argv) for executable in programs]
    for _ in range(repeat):
        # Taking turns spreads the machine's changing load over both.
        for executable, measurement in zip(programs, measurements, strict=True):
            _time(executable, argv, measurement)
    expected, got = (
        [_interpret(m, inputs, options, argv, n) for n in range(seeds)] for m in modules
    )
    differing = [Schedule(n, expected[n], got[n]) for n in range(seeds) if got[n] not in expected]
    agree = (before.output, before.status) == (after.output, after.status) and not differing
    verdict = "both failed" if before.status and after.status else "agree" if agree else "differ"
    changed = print_module(modules[0]) != print_module(modules[1])
    return Comparison(verdict, changed, before, after, seeds, differing)


def _count(executable: Path, argv: Sequence[str]) -> Measurement:
    """Logging transfers slows a program down, so this run is not timed."""
    start = time.perf_counter()
    _run(executable, argv, {})
    patience = _LOGGING_SECONDS + _LOGGING_FACTOR * (time.perf_counter() - start)
    try:
        done = _run(executable, argv, {SWITCH: "1", **_LOG_TRANSFERS}, patience)
    except subprocess.TimeoutExpired:
        raise ToolError.general(
            "libomptarget hung while logging transfers, as it can on a 'target update' of a record "
            "with attached pointers; 'xomp run --stats' counts them in the interpreter"
        ) from None
    total, kernels = Costs(), defaultdict[str, Costs](Costs)
    running: list[str] = []
    for event in _LOG.finditer(done.stderr):
        if event["entered"]:
            running.append(event["entered"])
        elif event["left"] in running:
            running.remove(event["left"])
        for costs in (total, *(kernels[place] for place in running[-1:])):
            costs.launches += bool(event["entered"])
            costs.transfers += bool(event["side"])
            costs.bytes_to_device += int(event["size"]) if event["side"] == "host" else 0
            costs.bytes_from_device += int(event["size"]) if event["side"] == "device" else 0
    return Measurement(done.stdout, done.returncode, total, dict(kernels))


def _time(executable: Path, argv: Sequence[str], measurement: Measurement) -> None:
    """One run for the whole, and one with the log for the kernels."""
    start = time.perf_counter()
    _run(executable, argv, {})
    measurement.total.seconds.add(time.perf_counter() - start)
    if measurement.kernels:
        seconds = defaultdict[str, float](float)
        for event in _LOG.finditer(_run(executable, argv, {SWITCH: "1"}).stderr):
            seconds[event["left"]] += float(event["seconds"] or 0)
        for place, costs in measurement.kernels.items():
            costs.seconds.add(seconds[place])


def _run(
    executable: Path, argv: Sequence[str], settings: dict[str, str], timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        argv,
        executable=executable,
        close_fds=False,
        timeout=timeout,
        env={**os.environ, **settings},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="backslashreplace",
    )


def _interpret(
    module: ModuleOp, inputs: Inputs, options: Options, argv: Sequence[str], seed: int
) -> str:
    """The program's output, and its status if that is not 0."""

    def run() -> int:
        with open(os.devnull, "r+") as nothing:
            for number, stream in enumerate((nothing, output, nothing)):
                os.dup2(stream.fileno(), number)
            return program.interpret("run", module, inputs, options, argv, seed=seed)

    sys.stdout.flush()
    with tempfile.TemporaryFile("w+", errors="backslashreplace") as output:
        try:
            with forked(run) as wait:
                status = wait()
        except ChildProcessError:
            status = "unknown"
        output.seek(0)
        return output.read() + (f"exit status {status}\n" if status else "")
