"""Calls of compiled code, each on the runner of the thread that makes it."""

import ctypes
import functools
import signal
import threading
import weakref
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any

_STACK_BYTES = 120 << 20
"""As an executable has, since OpenMP puts local arrays on the stack."""
_ABORTED = "a library aborted, as libomptarget does when it cannot map or launch; see stderr"


class ProgramStopped(RuntimeError):
    """A call ended in STOP, ERROR STOP, a run-time error, a failed launch or a fault."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, status)
        self.status = status
        """What a shell would give for a program that ended in this way."""

    def __str__(self) -> str:
        return self.args[0]


def _stopped(status: int, message: str) -> ProgramStopped:
    if status >= 0:
        return ProgramStopped(message or f"the program stopped with status {status}", status)
    number = signal.Signals(-status)
    reason = _ABORTED if number is signal.SIGABRT else f"{number.name} ({signal.strsignal(number)})"
    return ProgramStopped(f"the call was ended: {reason}", 128 + number)


@functools.cache
def _guard() -> ctypes.CDLL:
    process = ctypes.CDLL(None)
    process.xomp_new_call.restype = ctypes.c_void_p
    return process


@functools.cache
def _entry(result_type: Any) -> Any:
    return ctypes.CFUNCTYPE(result_type)(("xomp_enter", _guard()))


class _Runner:
    def __init__(self) -> None:
        self.call = ctypes.c_void_p(_guard().xomp_new_call())
        self.jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.thread = threading.Thread(target=_serve, args=[self.jobs], name="xomp", daemon=True)
        with _starting:
            usual = threading.stack_size(_STACK_BYTES)
            try:
                self.thread.start()
            finally:
                threading.stack_size(usual)
        weakref.finalize(self, self.jobs.put, None).atexit = False

    def is_usable(self) -> bool:
        """A fork leaves the thread behind, and a stop may put it to sleep."""
        return self.thread.is_alive() and not _guard().xomp_is_lost(self.call)


class _PerThread(threading.local):
    runner: _Runner | None = None
    is_runner = False


_own = _PerThread()
_starting = threading.Lock()


def _serve(jobs: SimpleQueue[Callable[[], None] | None]) -> None:
    _own.is_runner = True
    while job := jobs.get():
        job()
        del job  # It holds the arguments.


def on_runner() -> bool:
    return _own.is_runner


def call(address: int, result_type: Any, words: Sequence[Any], may_unwind: bool = True) -> Any:
    """Without `may_unwind`, even serial code may be under libomp's frames."""
    if _own.runner is None or not _own.runner.is_usable():
        _own.runner = _Runner()
    guard, state, enter = _guard(), _own.runner.call, _entry(result_type)
    outcome: list[Any] = []

    def job() -> None:
        try:
            guard.xomp_begin(state, ctypes.c_void_p(address), may_unwind)
            outcome.append(enter(*words))
        except Exception as error:
            outcome.append(error)
        guard.xomp_end(state)

    status, message = ctypes.c_int(), ctypes.c_char_p()
    answers = ctypes.byref(status), ctypes.byref(message)
    try:
        _own.runner.jobs.put(job)
    finally:
        # Even after Ctrl-C, the arguments must outlive the call.
        has_stopped = guard.xomp_wait(state, *answers)
    if has_stopped:
        raise _stopped(status.value, (message.value or b"").decode(errors="replace").strip())
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]
