"""`xomp compare`: does a pipeline keep a program's output, and what does it do to its costs?"""

import difflib
import os
import re
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from xomp.driver.launch import file_in_memory
from xomp.driver.options import Inputs, Options
from xomp.driver.program import build_executable

_LOG_TRANSFERS = {"LIBOMPTARGET_INFO": "32"}
_TRANSFER = re.compile(r"Copying data from (host|device) to \w+,.*? Size=(\d+)")
_DIFFERENCE_LINES = 20


@dataclass
class Measurement:
    output: str
    status: int
    seconds: float
    transfers: list[tuple[str, str]]

    def bytes_from(self, side: str) -> int:
        return sum(int(size) for origin, size in self.transfers if origin == side)

    def figures(self) -> dict[str, str]:
        return {
            "exit status": str(self.status),
            "seconds": f"{self.seconds:.3f}",
            "bytes to device": str(self.bytes_from("host")),
            "bytes from device": str(self.bytes_from("device")),
            "transfers": str(len(self.transfers)),
        }


def compare(inputs: Inputs, options: Options, argv: Sequence[str], repeat: int) -> int:
    """Print the comparison. The status is 0 if the outputs agree."""
    # The baseline comes first, because loading a plugin may change xomp's own tables.
    plain = replace(options, pipeline=None, plugins=(), print_after=(), time_passes=False)
    programs = [
        file_in_memory("xomp-program", build_executable(inputs, o)) for o in (plain, options)
    ]
    before, after = measurements = [_first_run(program, argv) for program in programs]
    for _ in range(repeat):
        # Taking turns spreads the machine's changing load over both.
        for program, measurement in zip(programs, measurements, strict=True):
            start = time.perf_counter()
            _run(program, argv, {})
            measurement.seconds = min(measurement.seconds, time.perf_counter() - start)

    print(f"{'':18}{'baseline':>14}{'pipeline':>14}")
    for name, figure in before.figures().items():
        print(f"{name:18}{figure:>14}{after.figures()[name]:>14}")
    agree = (before.output, before.status) == (after.output, after.status)
    print("outputs agree" if agree else "outputs differ")
    lines = before.output.splitlines(), after.output.splitlines()
    difference = difflib.unified_diff(*lines, "baseline", "pipeline", n=0, lineterm="")
    for line in islice(difference, _DIFFERENCE_LINES):
        print(line)
    return 0 if agree else 1


def _first_run(program: Path, argv: Sequence[str]) -> Measurement:
    """Logging slows a program down, so this run is not timed."""
    done = _run(program, argv, _LOG_TRANSFERS)
    return Measurement(done.stdout, done.returncode, float("inf"), _TRANSFER.findall(done.stderr))


def _run(
    program: Path, argv: Sequence[str], settings: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        argv,
        executable=program,
        close_fds=False,
        env={**os.environ, **settings},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="backslashreplace",
    )
