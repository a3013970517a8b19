"""The part of libc that cannot be the real one: the heap, threads, and the end of the program.

flang-rt is redirected to the same functions, so either side can free what the other allocated.
"""

import ctypes
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from xdsl.dialects.builtin import i32, i64
from xdsl.dialects.llvm import LLVMFunctionType

from xomp.interpreter.faults import Fault
from xomp.interpreter.machine import WORD, Machine, external
from xomp.interpreter.native.libraries import LIBC
from xomp.interpreter.scheduler import Lock, Thread

_HOOKS = {
    "malloc": LLVMFunctionType([i64], i64),
    "realloc": LLVMFunctionType([i64, i64], i64),
    "free": LLVMFunctionType([i64]),
    "exit": LLVMFunctionType([i32]),
    "abort": LLVMFunctionType([]),
    "atexit": LLVMFunctionType([i64], i32),
}
_UNIT_ARGUMENT = {
    "ExternalListOutput": 0,
    "ExternalListInput": 0,
    "ExternalFormattedOutput": 3,
    "ExternalFormattedInput": 3,
    "UnformattedOutput": 0,
    "UnformattedInput": 0,
    **dict.fromkeys(("OpenUnit", "Close", "Flush", "Backspace", "Endfile", "Rewind"), 0),
    **dict.fromkeys(("InquireUnit", "Wait", "WaitAll"), 0),
}
"""Where each `_FortranAioBegin...` function takes its unit number."""


class Exit(Exception):
    def __init__(self, status: int) -> None:
        self.status = status & 0xFF


class Libc:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._scheduler = machine.scheduler
        self._exit_handlers: list[int] = []
        self._threads: list[Thread] = []
        self._results: dict[int, int] = {}
        self._units: defaultdict[int, Lock] = defaultdict(Lock)
        self._statements: defaultdict[int, list[Lock]] = defaultdict(list)
        machine.provide(self)
        machine.wrappers.append(self._lock_units)
        for name, signature in _HOOKS.items():
            callback = machine.procedures.add(partial(getattr, self, name), signature)
            machine.libraries.set_hook(name, callback)

    # The heap

    @external()
    def malloc(self, size: int) -> int:
        return self.aligned_alloc(16, size)

    @external()
    def calloc(self, count: int, size: int) -> int:
        return self.malloc(count * size)

    @external()
    def aligned_alloc(self, alignment: int, size: int) -> int:
        if not 0 <= size < self._machine.memory.size // 4:
            return 0
        return self._machine.allocate_here(size, max(alignment, 16)).address

    @external()
    def posix_memalign(self, result: int, alignment: int, size: int) -> int:
        self._machine.store(WORD, result, self.aligned_alloc(alignment, size))
        return 0

    @external()
    def realloc(self, old: int, size: int) -> int:
        if old and self._is_foreign(old):
            return ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)(("realloc", LIBC))(old, size)
        new = self.malloc(size)
        if old and new:
            block = self._machine.block_to_free(old)
            self._machine.copy(new, old, min(size, block.size))
            self._machine.free(block)
        return new

    @external()
    def free(self, address: int) -> None:
        if address and self._is_foreign(address):
            LIBC.free(ctypes.c_void_p(address))
        elif address:
            self._machine.free(self._machine.block_to_free(address))

    def _is_foreign(self, address: int) -> bool:
        """Whether a native library allocated it, with the real `malloc`."""
        memory, guard = self._machine.memory, self._machine.guard
        return not memory.begin <= address < memory.end and guard.is_addressable(address, 1, "w")

    @external("memcpy", "memmove")
    def memmove(self, target: int, source: int, size: int) -> int:
        self._machine.copy(target, source, size)
        return target

    @external()
    def memset(self, address: int, byte: int, size: int) -> int:
        self._machine.fill(address, byte, size)
        return address

    # The end of the program

    @external()
    def atexit(self, handler: int) -> int:
        self._exit_handlers.append(handler)
        return 0

    @external()
    def exit(self, status: int) -> NoReturn:
        self._scheduler.current.device = None
        while self._exit_handlers:
            handler = self._exit_handlers.pop()
            (self._machine.procedures.find(handler) or ctypes.CFUNCTYPE(None)(handler))()
        self._scheduler.halt(Exit(status))

    @external("_exit", "_Exit")
    def exit_at_once(self, status: int) -> NoReturn:
        self._scheduler.halt(Exit(status))

    @external("abort", "llvm.trap", "llvm.debugtrap")
    def abort(self) -> NoReturn:
        self._scheduler.halt(Fault.here("the program aborted"))

    def flush(self) -> None:
        """Writes out what the program printed, even if it stopped at a fault."""
        LIBC.fflush(None)
        if self._machine.libraries.units_are_lost:
            return
        procedures = self._machine.procedures
        self._exit_handlers = [h for h in self._exit_handlers if h not in procedures.signatures]
        self.exit(0)

    # Threads

    @external()
    def pthread_create(self, result: int, attributes: int, start: int, argument: int) -> int:
        number = len(self._threads)

        def body() -> None:
            self._results[number] = self._machine.call(start, argument) or 0

        self._machine.store(WORD, result, number)
        creator = self._scheduler.current
        name = f"a thread started by {creator.name}"
        self._threads.append(self._scheduler.spawn(name, body, creator.device))
        return 0

    @external()
    def pthread_join(self, number: int, result: int) -> int:
        self._scheduler.join(self._threads[number])
        if result:
            self._machine.store(WORD, result, self._results[number])
        return 0

    @external()
    def sched_yield(self) -> int:
        self._scheduler.pause()
        return 0

    @external("sleep", "_FortranASleep")
    def sleep(self, seconds: int) -> int:
        return self.usleep(seconds * 1_000_000)

    @external()
    def usleep(self, microseconds: int) -> int:
        deadline = time.monotonic() + microseconds / 1e6
        self._scheduler.pause()
        time.sleep(max(0.0, deadline - time.monotonic()))
        return 0

    def _lock_units(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """flang-rt's lock on a unit cannot tell these threads apart, so they take this one."""
        position = _UNIT_ARGUMENT.get(name.removeprefix("_FortranAioBegin"))
        scheduler = self._scheduler

        def begin(*arguments: int) -> int:
            lock = self._units[arguments[position or 0]]
            scheduler.acquire(lock, scheduler.current, "for an I/O unit", nested=True)
            statement = function(*arguments)
            self._statements[statement].append(lock)
            return statement

        def end(statement: int) -> int:
            status = function(statement)
            if locks := self._statements.get(statement):
                scheduler.release(locks.pop())
            return status

        if name == "_FortranAioEndIoStatement":
            return end
        return function if position is None else begin
