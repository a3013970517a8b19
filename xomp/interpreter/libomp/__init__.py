"""A model of libomp, for the entry points in `xomp.abi.runtime` and the `omp_` routines."""

import re
from collections.abc import Callable
from inspect import signature
from typing import Any

from xomp.interpreter.libomp.loops import Loops
from xomp.interpreter.libomp.parallel import Parallel
from xomp.interpreter.libomp.routines import Routines
from xomp.interpreter.libomp.state import Threads
from xomp.interpreter.libomp.storage import Storage
from xomp.interpreter.libomp.synchronization import Synchronization
from xomp.interpreter.libomp.tasks import Tasks
from xomp.interpreter.machine import INT, Machine

_C_ONLY = re.compile("target|alloc|free|mapped")
"""These take handles, pointers or sizes, and can only be called through their interfaces."""


def install(machine: Machine) -> Threads:
    threads = Threads(machine)
    tasks = Tasks(machine, threads)
    machine.provide(tasks)
    machine.provide(Parallel(machine, threads, tasks))
    for model in (Loops, Synchronization, Routines, Storage):
        machine.provide(model(machine, threads))
    return threads


def add_fortran_spellings(machine: Machine) -> None:
    """Without `omp_lib`, Fortran calls `omp_set_num_threads_`, and passes it an address."""

    def by_reference(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        if "_lock" in name or name == "omp_get_schedule":
            return function

        def call(*addresses: int) -> Any:
            count = len(signature(function).parameters)
            return function(*(machine.load(INT, address) for address in addresses[:count]))

        return call

    for name, function in list(machine.externals.items()):
        if name.startswith("omp_") and not name.endswith("_") and not _C_ONLY.search(name):
            machine.externals.setdefault(f"{name}_", by_reference(name, function))
