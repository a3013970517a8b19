"""Turns a crash in native code into a fault at the call that led to it.

Generated code checks its pointers, but a library that is handed a wild one cannot. The signal
arrives on the stack of the thread that made the call, so the handler halts that thread there.
"""

import ctypes
import signal
from collections.abc import Generator
from contextlib import contextmanager

from xomp.interpreter.faults import Fault, Kind
from xomp.interpreter.native.libraries import LIBC
from xomp.interpreter.scheduler import Scheduler

_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int)
_SA_NODEFER = 0x40000000
_FAULTS = {
    signal.SIGSEGV: ("a library function was given a wild pointer", Kind.WILD_POINTER),
    signal.SIGBUS: ("a library function was given a wild pointer", Kind.WILD_POINTER),
    signal.SIGFPE: ("arithmetic exception", Kind.RUNTIME_ERROR),
    signal.SIGABRT: ("a library function aborted", Kind.RUNTIME_ERROR),
}


class _Action(ctypes.Structure):
    """glibc's `struct sigaction`."""

    _fields_ = (
        ("handler", _Handler),
        ("mask", ctypes.c_uint64 * 16),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


@contextmanager
def faults_from_signals(scheduler: Scheduler) -> Generator[None]:
    def handle(number: int) -> None:
        scheduler.halt(Fault.here(*_FAULTS[signal.Signals(number)]))

    action = _Action(handler=_Handler(handle), flags=_SA_NODEFER)
    previous = {number: _Action() for number in _FAULTS}
    for number, saved in previous.items():
        LIBC.sigaction(number, ctypes.byref(action), ctypes.byref(saved))
    try:
        yield
    finally:
        for number, saved in previous.items():
            LIBC.sigaction(number, ctypes.byref(saved), None)
