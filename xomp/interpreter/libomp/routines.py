"""The `omp_` routines that ask about threads and teams, or set a control variable."""

import time
from collections.abc import Callable

from xomp.abi.runtime import TaskFlag
from xomp.interpreter.libomp.state import (
    PROCESSORS,
    UNLIMITED,
    Member,
    Threads,
    environment_number,
)
from xomp.interpreter.machine import INT, Machine, external

_QUERIES: dict[str, Callable[[Member], int]] = {
    "omp_get_thread_num": lambda me: me.number,
    "omp_get_num_threads": lambda me: me.team.size,
    "omp_get_team_num": lambda me: me.team.league.number,
    "omp_get_num_teams": lambda me: me.team.league.size,
    "omp_get_level": lambda me: me.team.level,
    "omp_get_active_level": lambda me: me.team.active_level,
    "omp_in_parallel": lambda me: me.team.active_level > 0,
    "omp_in_final": lambda me: bool(me.task.flags & TaskFlag.FINAL),
    "omp_in_explicit_task": lambda me: me.task.parent is not None,
    "omp_get_max_threads": lambda me: me.task.controls.threads[0],
    "omp_get_thread_limit": lambda me: me.task.controls.reported_limit,
    "omp_get_dynamic": lambda me: me.task.controls.dynamic,
    "omp_get_nested": lambda me: me.task.controls.max_active_levels > 1,
    "omp_get_max_active_levels": lambda me: me.task.controls.max_active_levels,
    "omp_get_default_device": lambda me: me.task.controls.default_device,
    "omp_get_default_allocator": lambda me: me.task.controls.allocator,
}
_CONSTANTS = {
    "omp_get_num_procs": PROCESSORS,
    "omp_get_supported_active_levels": UNLIMITED,
    "omp_get_wtick": 1e-9,
    # Threads are not bound, and there are no places.
    "omp_get_proc_bind": 0,
    "omp_get_num_places": 0,
    "omp_get_place_num": -1,
    "omp_get_place_num_procs": 0,
    "omp_get_place_proc_ids": None,
    "omp_get_partition_num_places": 0,
    "omp_get_partition_place_nums": None,
    "omp_pause_resource": 0,
    "omp_pause_resource_all": 0,
    "omp_control_tool": -2,
}


class Routines:
    def __init__(self, machine: Machine, threads: Threads) -> None:
        self._machine = machine
        self._threads = threads
        for name, query in _QUERIES.items():
            machine.externals[name] = self._asking(query)
        for name, value in _CONSTANTS.items():
            machine.externals[name] = _answering(value)

    def _asking(self, query: Callable[[Member], int]) -> Callable[[], int]:
        return lambda: query(self._threads.me)

    @external()
    def omp_get_wtime(self) -> float:
        self._machine.scheduler.pause()
        return time.perf_counter()

    @external()
    def omp_get_cancellation(self) -> int:
        return self._threads.cancellation

    @external()
    def omp_get_max_task_priority(self) -> int:
        return environment_number("OMP_MAX_TASK_PRIORITY", 0)

    def _ancestor(self, level: int) -> Member | None:
        member: Member | None = self._threads.me
        while member is not None and member.team.level != level:
            member = member.team.parent
        return member

    @external()
    def omp_get_ancestor_thread_num(self, level: int) -> int:
        return member.number if (member := self._ancestor(level)) else -1

    @external()
    def omp_get_team_size(self, level: int) -> int:
        return member.team.size if (member := self._ancestor(level)) else -1

    @external()
    def omp_set_num_threads(self, count: int) -> None:
        self._threads.set_controls(threads=(max(count, 1), *self._threads.controls.threads[1:]))

    @external()
    def omp_set_dynamic(self, dynamic: int) -> None:
        self._threads.set_controls(dynamic=bool(dynamic))

    @external()
    def omp_set_nested(self, nested: int) -> None:
        self.omp_set_max_active_levels(UNLIMITED if nested else 1)

    @external()
    def omp_set_max_active_levels(self, levels: int) -> None:
        if levels >= 0:
            self._threads.set_controls(max_active_levels=levels)

    @external()
    def omp_set_default_device(self, device: int) -> None:
        self._threads.set_controls(default_device=device)

    @external()
    def omp_set_default_allocator(self, allocator: int) -> None:
        self._threads.set_controls(allocator=allocator)

    @external()
    def omp_set_schedule(self, kind: int, chunk: int) -> None:
        is_static = kind & 0xFF == 1
        self._threads.set_controls(schedule=(kind, max(chunk, 0 if is_static else 1)))

    @external()
    def omp_get_schedule(self, kind: int, chunk: int) -> None:
        for address, value in zip((kind, chunk), self._threads.controls.schedule, strict=True):
            self._machine.store(INT, address, value)

    @external()
    def omp_set_num_teams(self, count: int) -> None:
        self._threads.max_teams = max(count, 0)

    @external()
    def omp_get_max_teams(self) -> int:
        return self._threads.max_teams

    @external()
    def omp_set_teams_thread_limit(self, limit: int) -> None:
        self._threads.teams_thread_limit = max(limit, 0)

    @external()
    def omp_get_teams_thread_limit(self) -> int:
        return self._threads.teams_thread_limit


def _answering(value: object) -> Callable[..., object]:
    def answer(*_: int) -> object:
        return value

    return answer
