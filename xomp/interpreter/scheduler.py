"""Cooperative threads. One runs at a time, until it waits or reaches a point of synchronisation.

With seed 0 the ready threads take turns. Any other seed draws the next one from a random
sequence of its own, so that every run with that seed interleaves in the same way.
"""

from __future__ import annotations

import ctypes
import random
from collections import deque
from collections.abc import Callable
from typing import NoReturn

from greenlet import greenlet

from xomp.interpreter.faults import Fault, Finding, Kind, Note
from xomp.interpreter.memory import Stack
from xomp.interpreter.native import rounding
from xomp.interpreter.sites import running_place


class Thread:
    def __init__(self, name: str, device: int | None, body: Callable[[], None]) -> None:
        self.name = name
        self.device = device
        """The device whose code it is running; None on the host."""
        self.stack: Stack | None = None
        self.waits = ""
        """Completes "this thread waits ..."."""
        self.done = False
        self.joiners: Waiters = []
        self.coroutine = greenlet(body)


Waiters = list[Thread]
"""The threads that wait for one thing to change."""


class Lock:
    """A lock that counts how often its owner has taken it."""

    def __init__(self) -> None:
        self.owner: object = None
        self.depth = 0
        self.waiters: Waiters = []


class Scheduler:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed) if seed else None
        self._ready: deque[Thread] = deque()
        self._alive: dict[Thread, None] = {}
        self._hub = greenlet.getcurrent()
        self._outcome: BaseException | None = None
        self.spare_stacks: list[Stack] = []
        self.current = Thread("start-up", None, lambda: None)

    def spawn(self, name: str, body: Callable[[], object], device: int | None = None) -> Thread:
        mode = rounding.get_mode()

        def live() -> None:
            try:
                rounding.set_mode(mode)
                body()
            except BaseException as error:
                self.halt(error)
            thread.done = True
            del self._alive[thread]
            if thread.stack is not None:
                self.spare_stacks.append(thread.stack)
            self.wake(thread.joiners)

        thread = Thread(name, device, live)
        thread.coroutine.parent = self._hub
        self._alive[thread] = None
        self._ready.append(thread)
        return thread

    def run(self, main: Thread) -> None:
        """Runs threads until `main` ends. Raises what `halt` is given, or a deadlock."""
        ready = self._ready
        try:
            while not main.done:
                if not ready:
                    raise self._deadlock()
                if self._random:
                    ready.rotate(self._random.randrange(len(ready)))
                self.current = ready.popleft()
                self.current.coroutine.switch()
                if self._outcome is not None:
                    raise self._outcome
        finally:
            self._abandon()

    def halt(self, outcome: BaseException) -> NoReturn:
        """Stops every thread where it is. Unlike `raise`, this works from under native code."""
        self._outcome = outcome
        self._hub.switch()
        raise AssertionError("a halted thread was resumed")

    def pause(self) -> None:
        """Lets the other threads run."""
        if self._ready:
            self._ready.append(self.current)
            self._hub.switch()

    def wait(self, waiters: Waiters, reason: str) -> None:
        """Sleeps until `wake(waiters)`. The caller tests its condition again."""
        self.current.waits = reason
        waiters.append(self.current)
        self._hub.switch()

    def wake(self, waiters: Waiters) -> None:
        self._ready.extend(waiters)
        waiters.clear()

    def join(self, thread: Thread) -> None:
        if not thread.done:
            self.wait(thread.joiners, f"for {thread.name} to finish")

    def acquire(self, lock: Lock, owner: object, reason: str, *, nested: bool = False) -> None:
        while lock.depth and not (nested and lock.owner is owner):
            self.wait(lock.waiters, reason)
        lock.owner = owner
        lock.depth += 1

    def release(self, lock: Lock) -> None:
        lock.depth -= 1
        if not lock.depth:
            self.wake(lock.waiters)

    def _deadlock(self) -> Fault:
        notes = [
            Note(running_place(frame) if frame else None, f"{thread.name} waits {thread.waits}")
            for thread in self._alive
            for frame in (thread.coroutine.gr_frame,)
        ]
        place = next((note.place for note in notes if note.place), None)
        return Fault(Finding(Kind.DEADLOCK, "every thread is waiting", place, notes=notes))

    def _abandon(self) -> None:
        # Collecting a greenlet unwinds it, which native frames such as `exit` cannot survive.
        for thread in self._alive:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(thread.coroutine))
        self._alive.clear()
        self._ready.clear()
        self._outcome = None
