"""Finds mapping mistakes, by keeping a state for each byte of host and device memory.

`shadow` holds the states. `accesses` tests and updates them on each load and store, `runtime`
on each call of flang-rt, and `movement` when memory is allocated, mapped, copied or freed.
`diagnosis` explains what went wrong, and `redundancy` looks for copies that change nothing.
`report` collects the findings. The interpreter knows of none of this: it has observers and a guard.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from xomp.checker.accesses import CheckingGuard
from xomp.checker.diagnosis import Diagnosis
from xomp.checker.movement import Movement
from xomp.checker.redundancy import Redundancy
from xomp.checker.report import Report
from xomp.checker.shadow import Shadow
from xomp.checker.twins import Twins
from xomp.interpreter.libomptarget.devices import Devices
from xomp.interpreter.machine import Machine
from xomp.interpreter.session import Session


def _install(machine: Machine, devices: Devices, report: Report) -> None:
    shadow = Shadow(machine.memory)
    twins = Twins(machine.memory, devices)
    diagnosis = Diagnosis(machine, shadow, twins, report)
    machine.guard = guard = CheckingGuard(machine, shadow, twins, diagnosis)
    # In this order: a copy is judged redundant by the states from before it.
    machine.observers[:0] = [Redundancy(shadow, report), twins, diagnosis, Movement(guard)]


def check(
    module: ModuleOp,
    argv: Sequence[str],
    *,
    runtime_library: Path | None = None,
    libraries: Sequence[str | Path] = (),
    seed: int = 0,
    trace: Path | None = None,
    stats: bool = False,
    format: Literal["text", "json"] = "text",
) -> int:
    """Runs a lowered module under the checker. Gives 1 if it found an error, else 0."""
    report = Report(format)
    session = Session(
        module, runtime_library, libraries, seed, trace=trace, stats=stats, report=report.add
    )
    _install(session.machine, session.devices, report)
    session.run(argv)
    report.finish()
    return int(report.has_errors)
