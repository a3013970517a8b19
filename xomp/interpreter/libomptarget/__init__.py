"""A model of libomptarget 22, exact to the transfer.

`table` is a device's present table, `mapping` the rules that map clauses follow, `runtime` the
entry points that directives call, and `routines` the `omp_target_` routines.
"""

from xdsl.dialects.builtin import ModuleOp

from xomp.interpreter.libomp.state import Threads
from xomp.interpreter.libomptarget.devices import Devices
from xomp.interpreter.libomptarget.routines import Routines
from xomp.interpreter.libomptarget.runtime import Runtime
from xomp.interpreter.machine import Machine


def install(machine: Machine, module: ModuleOp, threads: Threads) -> Devices:
    devices = Devices(machine, module)
    machine.provide(devices)
    machine.provide(Runtime(machine, devices, threads))
    machine.provide(Routines(machine, devices))
    return devices
