"""When compiled code starts, and when it may be freed.

libomptarget remembers an image's addresses even after it is unregistered, and forgets them only
when it shuts down, with its last image. Code that it knows is therefore freed only once no other
such code is in use. Starting late keeps `library = program.compile()` in a loop from always having
two in use.
"""

import ctypes
import sys
import threading
import weakref
from collections.abc import Collection, Sequence
from typing import Any, cast

from xomp.backend.guard import runner
from xomp.backend.jit import Jit

_STANDARD_OUTPUT = 6

_lock = threading.RLock()
_in_use: set[Jit] = set()
"""Those that libomptarget knows, and that can still be called."""
_waiting: list[Jit] = []
_dropped: list[Jit] = []
"""Those that were collected on a runner, whose caller may hold the lock."""
_pinned: set[Jit] = set()
"""libomp keeps the addresses of threadprivate variables until the process ends."""


class Code:
    def __init__(self, jit: Jit, imports: Collection[str]) -> None:
        self.offloads = "__tgt_register_lib" in imports
        self.close = weakref.finalize(self, _retire, jit)
        self._jit = jit
        self._does_fortran_io = any(name.startswith("_FortranAio") for name in imports)
        self._has_threadprivate = any("threadprivate" in name for name in imports)
        self._has_tasks = any(name.startswith("__kmpc_") and "task" in name for name in imports)
        self._process = ctypes.CDLL(None)

    def address(self, symbol: str) -> int | None:
        if not self.close.alive:
            raise ValueError("this library has been closed")
        return self._jit.address(symbol)

    def call(self, symbol: str, result_type: Any, words: Sequence[Any]) -> Any:
        # Python, Fortran and C each buffer their output, which must still come in order.
        sys.stdout.flush()
        with _lock:
            address = self.address(symbol) or 0
            self._start()
        try:
            return runner.call(address, result_type, words, may_unwind=not self._has_tasks)
        finally:
            while _dropped:
                _retire(_dropped.pop())
            self._process.fflush(None)
            if self._does_fortran_io:
                flush = ctypes.cast(self._process._FortranAFlush, ctypes.c_void_p)
                runner.call(flush.value or 0, None, [_STANDARD_OUTPUT])

    def _start(self) -> None:
        if self.offloads:
            _in_use.add(self._jit)
        if self._has_threadprivate:
            _pinned.add(self._jit)
            cast("weakref.finalize[..., Jit]", self._jit.close).atexit = False
        self._jit.start(lambda address: runner.call(address, None, ()))


def _retire(jit: Jit) -> None:
    if runner.on_runner():
        _dropped.append(jit)
        return
    with _lock:
        if jit in _pinned:
            return
        if jit not in _in_use:
            jit.close()
            return
        _in_use.remove(jit)
        _waiting.append(jit)
        while _waiting and not _in_use:
            _waiting.pop().close()
