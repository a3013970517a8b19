"""What libomp knows about each thread: its team, its task, and the task's control variables."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Any

from xomp.interpreter.machine import Machine
from xomp.interpreter.scheduler import Thread, Waiters

if TYPE_CHECKING:
    from xomp.interpreter.libomp.loops import Doacross, Share
    from xomp.interpreter.libomp.tasks import Access, Reduction

PROCESSORS = 4
"""The same on every machine, so that a run can be repeated anywhere."""
UNLIMITED = 2**31 - 1
SCHEDULE_KINDS = ("static", "dynamic", "guided", "auto")
"""In the order of `omp_sched_t`, which starts at 1."""


def environment_numbers(name: str) -> tuple[int, ...]:
    words = (word.strip() for word in os.environ.get(name, "").split(","))
    return tuple(int(word) for word in words if word.isdecimal())


def environment_number(name: str, default: int) -> int:
    return next(iter(environment_numbers(name)), default)


def environment_flag(name: str) -> bool:
    return os.environ.get(name, "").strip().lower() in ("true", "1", "on", "yes")


@dataclass(frozen=True)
class Controls:
    """The internal control variables that each task has a copy of."""

    threads: tuple[int, ...]
    """For this level of nesting, then for the deeper ones."""
    thread_limit: int
    max_active_levels: int
    dynamic: bool
    schedule: tuple[int, int]
    default_device: int
    allocator: int = 1
    region_limit: int = 0
    """A limit on each parallel region by itself, or 0."""

    @property
    def reported_limit(self) -> int:
        return self.region_limit or self.thread_limit

    @classmethod
    def from_environment(cls) -> Controls:
        threads = tuple(filter(None, environment_numbers("OMP_NUM_THREADS"))) or (PROCESSORS,)
        nested = len(threads) > 1 or environment_flag("OMP_NESTED")
        kind = os.environ.get("OMP_SCHEDULE", "").lower().split(",")[0].split(":")[-1].strip()
        return cls(
            threads,
            environment_number("OMP_THREAD_LIMIT", UNLIMITED),
            environment_number("OMP_MAX_ACTIVE_LEVELS", UNLIMITED if nested else 1),
            environment_flag("OMP_DYNAMIC"),
            (
                SCHEDULE_KINDS.index(kind) + 1 if kind in SCHEDULE_KINDS else 1,
                environment_number("OMP_SCHEDULE", 0),
            ),
            environment_number("OMP_DEFAULT_DEVICE", 0),
        )


@dataclass(eq=False)
class TaskGroup:
    outer: TaskGroup | None
    unfinished: int = 0
    cancelled: bool = False
    reductions: list[Reduction] = field(default_factory=list["Reduction"])


@dataclass(eq=False)
class Task:
    controls: Controls
    parent: Task | None = None
    """None for an implicit task."""
    group: TaskGroup | None = None
    """The innermost taskgroup that is open in it, or that it belongs to."""
    address: int = 0
    flags: int = 0
    unfinished_children: int = 0
    blockers: int = 0
    """How many sibling tasks it still depends on."""
    is_deferred: bool = False
    """Whether the end of its last blocker puts it in the queue."""
    holders: int = 1
    """Itself until it ends, and each child whose memory is not yet freed."""
    successors: list[Task] = field(default_factory=list["Task"])
    obligations: int = 1
    """Its body, and the event of a detached task."""
    accesses: dict[int, Access] = field(default_factory=dict[int, "Access"])
    """The dependences of its children, by address."""


@dataclass(eq=False)
class League:
    """One team's view of a `teams` construct. It is also a contention group."""

    number: int = 0
    size: int = 1
    busy_threads: int = 1


@dataclass(eq=False)
class Team:
    size: int = 1
    parent: Member | None = None
    league: League = field(default_factory=League)
    level: int = 0
    active_level: int = 0
    waiters: Waiters = field(default_factory=Waiters)
    """Every wait within the team sleeps here."""
    arrived: int = 0
    finished: int = 0
    """How many threads have reached the end of the region."""
    barriers_passed: int = 0
    held_barrier: int | None = None
    """The number of the barrier that only the primary thread may leave yet."""
    cancelled: int = 0
    cancelled_at_barrier: int = 0
    ready_tasks: list[Task] = field(default_factory=list[Task])
    unfinished_tasks: int = 0
    constructs: dict[int, tuple[Any, int]] = field(default_factory=dict[int, tuple[Any, int]])
    """The shared state of worksharing constructs, and how many threads have yet to meet each."""
    broadcast: int = 0


@dataclass(eq=False)
class Member:
    """A thread, as a member of one team."""

    team: Team
    number: int
    global_number: int
    task: Task
    constructs_met: int = 0
    requested_threads: int = 0
    requested_teams: tuple[int, int] = (0, 0)
    share: Share | None = None
    doacross: Doacross | None = None

    def meet(self, state: Any) -> Any:
        """The state of the next worksharing construct: that of the first thread to reach it."""
        self.constructs_met += 1
        state, absent = self.team.constructs.pop(self.constructs_met, (state, self.team.size))
        if absent > 1:
            self.team.constructs[self.constructs_met] = (state, absent - 1)
        return state


class Threads:
    def __init__(self, machine: Machine) -> None:
        self._scheduler = machine.scheduler
        self._members: dict[Thread, Member] = {}
        self._numbers_in_use: set[int] = set()
        self._initial_controls = Controls.from_environment()
        self.cancellation = environment_flag("OMP_CANCELLATION")
        self.max_teams = environment_number("OMP_NUM_TEAMS", 0)
        self.teams_thread_limit = environment_number("OMP_TEAMS_THREAD_LIMIT", 0)

    @property
    def me(self) -> Member:
        """The running thread. One that libomp did not start is an initial thread."""
        thread = self._scheduler.current
        if thread not in self._members:
            self._members[thread] = self._initial_member(self.take_number())
        return self._members[thread]

    @property
    def controls(self) -> Controls:
        return self.me.task.controls

    def set_controls(self, **changes: Any) -> None:
        self.me.task.controls = replace(self.controls, **changes)

    def _initial_member(self, global_number: int) -> Member:
        return Member(Team(), 0, global_number, Task(self._initial_controls))

    def take_number(self) -> int:
        """The lowest that is free, so that successive teams find their threadprivate data."""
        number = next(n for n in count() if n not in self._numbers_in_use)
        self._numbers_in_use.add(number)
        return number

    def release_number(self, number: int) -> None:
        self._numbers_in_use.remove(number)

    @contextmanager
    def acting_as(self, member: Member) -> Generator[None]:
        thread = self._scheduler.current
        outer = self._members.get(thread)
        self._members[thread] = member
        yield
        if outer is None:
            del self._members[thread]
        else:
            self._members[thread] = outer

    @contextmanager
    def on_device(self, device: int) -> Generator[None]:
        """Makes the running thread the initial thread of a kernel."""
        thread = self._scheduler.current
        outer, thread.device = thread.device, device
        with self.acting_as(self._initial_member(self.me.global_number)):
            yield
        thread.device = outer
