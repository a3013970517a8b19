"""Where a construct can stand, and which clauses and variables OpenMP allows it there."""

import re
from dataclasses import dataclass
from functools import cache
from math import prod

from .uses import Use

THREADS = 3
_COPIES = {"private", "firstprivate", "allocate"}
_TASKS = {*_COPIES, "shared", "in_reduction", "if", "final", "priority"}
ACCEPTED = {
    "parallel": {*_COPIES, "shared", "reduction", "copyin", "if", "num_threads"},
    "teams": {*_COPIES, "shared", "reduction", "num_teams"},
    "do": {*_COPIES, "lastprivate", "linear", "reduction", "ordered", "schedule"},
    "simd": {"private", "lastprivate", "linear", "reduction", "if", "aligned", "nontemporal"},
    "distribute": {*_COPIES, "lastprivate", "dist_schedule"},
    "loop": {"private", "reduction"},
    "sections": {*_COPIES, "lastprivate", "reduction"},
    "single": {*_COPIES, "copyprivate"},
    "scope": {*_COPIES, "reduction"},
    "masked": {"filter"},
    "task": {*_TASKS, "depend", "detach"},
    "taskloop": {*_TASKS, "lastprivate", "reduction", "grainsize"},
}
_DISTRIBUTED = [f"distribute{rest}" for rest in ("", " simd", " parallel do", " parallel do simd")]
_IN_ONE_THREAD = ["simd", "task", "task", "taskloop", "taskloop simd", "parallel", "parallel do"]
CONSTRUCTS = {
    (): [
        *_IN_ONE_THREAD,
        *("do", "parallel do simd", "parallel sections", "parallel loop", "parallel masked"),
        *("parallel masked taskloop", "teams", "teams loop"),
        *(f"teams {each}" for each in _DISTRIBUTED),
    ],
    ("parallel",): [
        *("do", "do", "do simd", "sections", "single", "scope", "loop"),
        *("masked", "masked taskloop"),
    ],
    ("parallel", "single"): _IN_ONE_THREAD[:5],
    ("teams",): [*_DISTRIBUTED, "loop"],
}
"""By the regions around them. An orphaned construct is in a procedure that those call."""

_OF_ONE_THREAD = ("private", "unallocated", "index", "copyprivate local")
_LEFT_IN_PLACE = ("shared", "ordered", "critical", "atomic", "capture", "atomic access")
"""The roles open to an absent argument, which has no storage and must not be privatised."""


@dataclass(frozen=True)
class Site:
    outer: tuple[str, ...]
    leaves: tuple[str, ...]
    is_orphaned: bool
    default: str = ""
    trips: tuple[int, ...] = ()

    def has(self, *leaves, anywhere=False):
        return any(leaf in self.leaves + self.outer * anywhere for leaf in leaves)

    def accepts(self, clause):
        return any(clause in ACCEPTED[leaf] for leaf in self.leaves)

    @property
    def is_loop(self):
        return self.has("do", "simd", "distribute", "loop", "taskloop")

    @property
    def is_called_by_team(self):
        return self.is_orphaned and self.outer[-1] != "single"

    @property
    def units(self):
        fixed = {"parallel": THREADS, "teams": THREADS, "scope": THREADS, "sections": 2, "task": 4}
        return prod(self.trips) if self.is_loop else fixed.get(self.leaves[-1], 1)

    @property
    def witnesses(self):
        return THREADS if self.has("single") else self.units


SITES = [
    Site(outer, tuple(directive.split()), is_orphaned)
    for outer, directives in CONSTRUCTS.items()
    for directive in directives
    for is_orphaned in (False, True)[: 1 + bool(outer)]
]


def clause_names(clauses):
    while (bare := re.sub(r"\([^()]*\)|{shared}", "", clauses)) != clauses:
        clauses = bare
    return clauses.split()


def outer_clause(site, role):
    """The teams around a construct must also reduce what it reduces."""
    is_league = site.outer == ("teams",) and role.clause.startswith("reduction")
    return role.clause if is_league else role.outer


@cache
def suits(site, role):
    clauses = clause_names(role.clause)
    outer = outer_clause(site, role).partition("(")[0]
    accepted_outside = ("", "task_reduction", *(ACCEPTED[site.outer[0]] if site.outer else ()))
    # The teams cannot wait for each other, to combine what `loop` reduces.
    waits = site.leaves == ("loop",) and site.outer == ("teams",) and outer
    return (
        all(map(site.accepts, clauses))
        and outer in accepted_outside
        and role.where(site)
        and not ("in_reduction" in clauses and site.has("parallel"))
        and not (waits and "reduction" in clauses)
    )


def is_valid(site, role, v):
    outer = outer_clause(site, role)
    is_passed = v.home.is_dummy and v.owner == "case" and v.storage != "assumed"
    is_global = v.owner == "case" and not v.home.is_dummy
    is_copied_outside = not outer.startswith(("copyin", "task_reduction"))
    return not any(
        (
            # The caller's clause must reach the variable that the callee sees.
            outer and site.is_orphaned and not (is_passed or (is_global and not is_copied_outside)),
            v.is_absent and Use(site, role, v).behaviour.name not in _LEFT_IN_PLACE,
            # Each thread has its own, so the team cannot share it.
            site.is_called_by_team and v.is_per_call and role.name not in _OF_ONE_THREAD,
            site.is_called_by_team and site.outer == ("teams",) and v.owner == "work",
            # Whether a task shares it depends on the caller.
            v.home.name == "host" and role.name == "implicit" and site.has("task", "taskloop"),
        )
    )
