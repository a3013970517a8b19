"""The routines of `omp_lib` that a kernel can call, each as the code that replaces the call."""

from collections.abc import Callable

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue

from xomp.abi import gpu, offload
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.symbols import set_visibility
from xomp.rewrite import Builder, Operand
from xomp.transforms.gpu.hardware import register
from xomp.transforms.gpu.team import Setting, Team

DEEPEST_LEVEL = 4
"""Deeper levels share this one's code, so that recursion does not copy a function for ever."""


def _level(b: Builder, team: Team) -> int:
    if team.level >= DEEPEST_LEVEL:
        raise unsupported(f"a level query inside {DEEPEST_LEVEL} parallel regions", b.location)
    return team.level


def _is_active(b: Builder, team: Team) -> Operand:
    return b.icmp("sgt", Team(team.kernel, 1).size(b), 1) if team.level else 0


def _of_ancestor(ask: Callable[[Team, Builder], SSAValue]) -> Callable[..., Operand]:
    def answer(b: Builder, team: Team, level: SSAValue) -> Operand:
        result = b.const(-1, i32)
        for each in range(_level(b, team) + 1):
            result = b.select(b.icmp("eq", level, each), ask(Team(team.kernel, each), b), result)
        return result

    return answer


def _device_count(b: Builder, team: Team) -> Operand:
    """libomptarget fills in this variable when it loads the image."""
    name = offload.DEVICE_ENVIRONMENT
    if name not in b.symbols:
        variable = b.define(name, offload.DEVICE_ENVIRONMENT_TYPE, linkage="external")
        set_visibility(variable, "protected")
    return b.load(i32, b.gep(i32, b.address_of(name), offload.DEVICE_COUNT_FIELD))


def _set_num_threads(b: Builder, team: Team, count: SSAValue) -> None:
    """A nested region has one thread, whatever it asks for."""
    if team.level == 0 and not team.kernel.is_exact:
        team.kernel.set(b, Setting.MAX_THREADS, b.max(b.resize(count, i32), 1))


QUERIES: dict[str, Callable[[Builder, Team], Operand]] = {
    "omp_get_thread_num": lambda b, team: team.thread_num(b),
    "omp_get_num_threads": lambda b, team: team.size(b),
    "omp_get_team_num": lambda b, team: register(b, gpu.BLOCK_INDEX),
    "omp_get_num_teams": lambda b, team: team.kernel.get(b, Setting.NUM_TEAMS),
    "omp_get_thread_limit": lambda b, team: team.kernel.get(b, Setting.THREAD_LIMIT),
    "omp_get_max_threads": lambda b, team: team.kernel.get(b, Setting.MAX_THREADS),
    "omp_get_num_procs": lambda b, team: register(b, gpu.BLOCK_SIZE),
    "omp_get_num_devices": _device_count,
    "omp_get_initial_device": _device_count,
    "omp_get_level": _level,
    "omp_get_active_level": _is_active,
    "omp_in_parallel": _is_active,
    "omp_get_max_active_levels": lambda b, team: 1,
    "omp_get_dynamic": lambda b, team: 0,
    "omp_get_nested": lambda b, team: 0,
}
"""Those without arguments."""

ROUTINES: dict[str, Callable[..., Operand | None]] = {
    **QUERIES,
    **{f"{name}_": answer for name, answer in QUERIES.items()},
    "omp_get_team_size": _of_ancestor(Team.size),
    "omp_get_ancestor_thread_num": _of_ancestor(Team.thread_num),
    "omp_set_num_threads": _set_num_threads,
}
