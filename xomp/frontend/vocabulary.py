"""OpenMP's directives: their names, what each applies to, and which clauses each takes."""

from enum import Enum, auto
from itertools import product


class Association(Enum):
    """What follows a directive and belongs to it."""

    NONE = auto()
    DECLARATION = auto()
    """Nothing, and the directive may stand among declarations."""
    BLOCK = auto()
    LOOP = auto()
    STATEMENT = auto()


_SIMPLE = {
    Association.NONE: (
        "barrier, cancel, cancellation point, depobj, flush, interop, scan, section, "
        "target enter data, target exit data, target update, taskwait, taskyield"
    ),
    Association.DECLARATION: (
        "allocate, assumes, declare mapper, declare reduction, declare simd, declare target, "
        "declare variant, error, groupprivate, metadirective, nothing, requires, threadprivate"
    ),
    Association.BLOCK: (
        "assume, begin metadirective, critical, masked, master, ordered, parallel, scope, "
        "sections, single, target, target data, task, taskgraph, taskgroup, teams, "
        "workdistribute, workshare"
    ),
    Association.LOOP: (
        "distribute, do, interchange, loop, reverse, simd, stripe, taskloop, tile, unroll"
    ),
    Association.STATEMENT: "allocators, atomic, dispatch",
}
_COMPOUNDS = (
    ("|target", "|teams", "distribute", "|parallel do", "|simd"),
    ("|target", "teams", "|loop|workdistribute"),
    ("|target", "parallel", "|do|do simd|loop"),
    ("parallel", "sections|workshare|masked|master"),
    ("|parallel", "masked|master", "taskloop", "|simd"),
    ("target|do|taskloop", "simd"),
    ("target", "loop"),
)
"""Each row makes names from one choice in each of its columns."""

_ASSOCIATION = {name: kind for kind, names in _SIMPLE.items() for name in names.split(", ")}

LEAVES: dict[str, tuple[str, ...]] = {
    " ".join(words): words
    for row in _COMPOUNDS
    for choice in product(*(column.split("|") for column in row))
    if (words := tuple(" ".join(choice).split()))
} | {name: (name,) for name in _ASSOCIATION}
"""Every directive's name, with the constructs that it is a shortcut for, outermost first."""


def association_of(name: str) -> Association:
    return _ASSOCIATION[LEAVES[name][-1]] if name in LEAVES else Association.NONE


_PRIVATIZING = "target teams distribute parallel do simd loop sections single task taskloop scope"
_TAKERS = {
    "aligned nontemporal safelen simdlen": "simd",
    "allocate private": _PRIVATIZING,
    "bind": "loop",
    "collapse": "distribute do simd loop taskloop",
    "copyin num_threads proc_bind": "parallel",
    "default shared": "teams parallel task taskloop",
    "defaultmap device has_device_addr is_device_ptr map ompx_bare uses_allocators": "target",
    "depend": "target task",
    "dist_schedule": "distribute",
    "filter": "masked",
    "final mergeable priority untied": "task taskloop",
    "firstprivate": "target teams distribute parallel do sections single task taskloop scope",
    "grainsize nogroup num_tasks": "taskloop",
    "if": "target teams parallel simd task taskloop",
    "in_reduction": "target task taskloop",
    "lastprivate": "distribute do simd loop sections taskloop",
    "linear": "do simd",
    "nowait": "target do sections single workshare scope",
    "num_teams": "teams",
    "order": "distribute do simd loop",
    "ordered schedule": "do",
    "reduction": "teams parallel do simd loop sections taskloop scope",
    "thread_limit": "target teams",
}
TAKERS = {name: leaves.split() for names, leaves in _TAKERS.items() for name in names.split()}
"""For each clause that a compound directive can have, the constructs that take it."""

DATA_SHARING = (
    *("private", "firstprivate", "lastprivate", "linear", "shared", "reduction", "in_reduction"),
    *("map", "is_device_ptr", "has_device_addr"),
)
"""The clauses that decide what a variable is inside a construct."""

LIST_FIRST = ("aligned", "linear")
"""These clauses have their list before the colon. The others have it after."""
