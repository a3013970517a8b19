"""Finds mapping mistakes, by keeping a state for each byte of host and device memory.

`shadow` holds the states. `accesses` tests and updates them on each load and store, `runtime`
on each call of flang-rt, and `movement` when memory is allocated, mapped, copied or freed.
`diagnosis` explains what went wrong, and `redundancy` looks for copies that change nothing.
"""

from xomp.interpreter.checker.accesses import CheckingGuard
from xomp.interpreter.checker.diagnosis import Diagnosis
from xomp.interpreter.checker.movement import Movement
from xomp.interpreter.checker.redundancy import Redundancy
from xomp.interpreter.checker.shadow import Shadow
from xomp.interpreter.checker.twins import Twins
from xomp.interpreter.findings import Report
from xomp.interpreter.libomptarget.devices import Devices
from xomp.interpreter.machine import Machine


def install(machine: Machine, devices: Devices, report: Report) -> None:
    shadow = Shadow(machine.memory)
    twins = Twins(machine.memory, devices)
    diagnosis = Diagnosis(machine, shadow, twins, report)
    machine.guard = guard = CheckingGuard(machine, shadow, twins, diagnosis)
    # In this order: a copy is judged redundant by the states from before it.
    machine.observers += [Redundancy(shadow, report), twins, diagnosis, Movement(guard)]
