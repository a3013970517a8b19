"""What a clause does with a variable (OpenMP 5.2, chapter 5), and statements that show it.

A construct has units of work, numbered by `k` from 1: its iterations, sections, threads, teams or
tasks. No result depends on who runs which, so the model runs them in order, each on its own copy.
"""

import operator
from dataclasses import dataclass

from .variables import SCALAR

FIRST = 6
"""The row of the pool that a variable starts with. The units use the rows before it."""


@dataclass(frozen=True)
class Operator:
    name: str
    run: object
    families: tuple[str, ...]
    combiner: str = ""
    """What a statement has in place of the name."""
    neutral: str = ""
    """Only for one that the program declares."""

    def of(self, left, right):
        name = self.combiner or self.name
        return f"{name}({left}, {right})" if name[0].isalpha() else f"{left} {name} {right}"

    def declaration(self, type):
        combiner, neutral = self.of("omp_out", "omp_in"), f"initializer(omp_priv = {self.neutral})"
        return f"!$omp declare reduction({self.name}: {type.text}: omp_out = {combiner}) {neutral}"


def _join(left, right):
    return left[0] + right[0], left[1] + right[1]


OPERATORS = [
    Operator("+", operator.add, ("integer", "real", "complex")),
    Operator("-", operator.add, ("integer", "real", "complex"), "+"),
    Operator("times", operator.mul, ("integer", "real"), "*", "1"),
    Operator("join", _join, ("record",), "joined", "pair(0, 0)"),
    Operator("*", operator.mul, ("integer", "real", "complex")),
    *(Operator(run.__name__, run, ("integer", "real")) for run in (max, min)),
    Operator("iand", operator.and_, ("integer",)),
    Operator("ior", operator.or_, ("integer",)),
    Operator("ieor", operator.xor, ("integer",)),
    Operator(".and.", operator.and_, ("logical",)),
    Operator(".or.", operator.or_, ("logical",)),
    Operator(".eqv.", operator.eq, ("logical",)),
    Operator(".neqv.", operator.ne, ("logical",)),
]


def operators(type):
    overflows = operator.mul if type.text == "integer(2)" else None
    return [each for each in OPERATORS if type.family in each.families and each.run != overflows]


@dataclass(frozen=True)
class Step:
    text: str
    run: object = lambda use, cells, got, k: None
    """Changes the cells of the unit's copy, or `got`, where each unit leaves what it saw."""


def _row(k):
    return k % 5 + 1


def _read(use, cells, got, k):
    got[k - 1] = cells[use.part.offset(k)]


def _write(use, cells, got, k):
    cells[:] = use.variable.values(_row(k))


def _put(use, cells, got, k):
    cells[use.part.offset(k)] = use.variable.values(_row(k))[0]


def _update(use, cells, got, k):
    at = use.part.offset(k)
    cells[at] = use.operator.run(cells[at], use.variable.values(_row(k))[0])


def _update_all(use, cells, got, k):
    cells[:] = map(use.operator.run, cells, use.variable.values(_row(k)))


def _advance(use, cells, got, k):
    cells[0] += 3


def _count(use, cells, got, k):
    got[k - 1], cells[0] = 2, 3


def _index(use, cells, got, k):
    cells[0] = (k - 1) % use.site.trips[-1] + 1


def _race(use, cells, got, k):
    got[k - 1] = None


READ = Step("{got} = {element}", _read)
WRITE = Step("{whole} = {window}", _write)
REPLACE = Step("{replace}", _write)
"""Of a pointer, it changes the association, since that is what a clause copies."""
PUT = Step("{element} = {operand}", _put)
UPDATE = Step("{element} = {updated}", _update)
UPDATE_ALL = Step("{whole} = {all_updated}", _update_all)
ADVANCE = Step("{whole} = {whole} + 3", _advance)
INDEX = Step("", _index)
FULFIL = Step("call omp_fulfill_event({name})")
ALLOCATE, DEALLOCATE = Step("{allocation}"), Step("deallocate({whole})")
SCAN = Step("!$omp scan inclusive({name})")
SCAN_BEFORE = Step("!$omp scan exclusive({name})")
COUNT = Step("do {whole} = 1, 2\n{got} = {whole}\nend do", _count)


def _only(unit, applies, *steps):
    def run(use, cells, got, k):
        for step in steps if applies(use, k) else ():
            step.run(use, cells, got, k)

    lines = [f"if ({unit}) then", *(step.text for step in steps), "end if"]
    return Step("\n".join(lines), run)


def _last(*steps):
    return _only("{k} == {units}", lambda use, k: k == use.site.units, *steps)


def _observe(expression, value):
    def run(use, cells, got, k):
        got[k - 1] = value(k)

    return Step(f"{{got}} = {expression}", run)


def _inside(directive, *steps, race=False):
    end = Step(f"!$omp end {directive.split()[0]}", *[_race] * race)
    return Step(f"!$omp {directive}"), *steps, end


@dataclass(frozen=True, eq=False)
class Role:
    name: str
    clause: str
    """On the construct, which must accept each clause named here."""
    steps: tuple[Step, ...]
    copy: str = "none"
    """What a unit works on: the original, or an "undefined" or "initialised" copy."""
    is_copied_out: bool = False
    outer: str = ""
    """A clause for the region around the construct."""
    fits: object = lambda variable: True
    where: object = lambda site: True


def _is_atomic_type(v):
    return v.type.family not in ("character", "record")


def _is_reducible(v):
    return bool(operators(v.type)) and not v.is_component


def _is_scalar(v):
    return _is_atomic_type(v) and not v.is_component and v.shape is SCALAR and not v.is_pointer


def _is_counter(v):
    return _is_scalar(v) and v.type.family == "integer"


def _is_index(v):
    return _is_counter(v) and v.storage == "fixed" and not v.is_absent


def _is_handle(v):
    return _is_counter(v) and v.type.text == "integer(8)" and not v.is_absent


def _is_atomic(v):
    return _is_atomic_type(v) and (v.shape is not SCALAR or v.storage != "allocatable")


def _is_integer(v):
    return v.type.family == "integer" and not v.is_absent


def _is_allocatable(v):
    return v.storage == "allocatable"


def _is_static(v):
    return v.home.is_static


def _without(*leaves):
    return lambda site: not site.has(*leaves)


def _shares_work(site):
    return site.leaves in (("do",), ("sections",), ("single",), ("distribute",))


def _keeps_threadprivate(site):
    return not site.has("parallel", "simd", "loop")


def _is_in_one_thread(site):
    return site.outer != ("parallel",)


def _can_scan(site):
    return site.has("do", "simd") and not site.has("distribute", "taskloop")


def _has_team(site):
    return site.has("parallel", anywhere=True) and not site.has("distribute")


def _reading(clause, step=None, where=lambda site: True):
    """A clause whose expression reads the variable. It reads the original, not a private copy."""
    name, steps = clause.partition("(")[0], (step,) if step else ()
    return (
        Role(name, f"{clause} {{shared}}", steps, fits=_is_integer, where=where),
        Role(
            *(f"{name} and private", f"{clause} private({{name}})", (*steps, REPLACE), "undefined"),
            fits=_is_integer,
            where=lambda site: where(site) and len(site.leaves) == 1,
        ),
    )


_TEAM_SIZE, _THREAD = "omp_get_num_threads()", "omp_get_thread_num()"
_UNALLOCATED = {"steps": (ALLOCATE, WRITE, READ, DEALLOCATE), "copy": "undefined"}
_SCANNED = {"fits": _is_reducible, "where": _can_scan}
_INSCAN = "reduction(inscan, {operator}: {name})"
_PRIVATE = {"steps": (REPLACE, READ), "copy": "undefined"}
_FIRSTPRIVATE = {"steps": (READ, _last(REPLACE)), "copy": "initialised"}
_REDUCED = {"steps": (UPDATE,), "fits": _is_reducible}
_ATOMIC = {"fits": _is_atomic, "where": lambda site: site.leaves != ("teams",)}
_INDEX = {"steps": (INDEX, READ), "copy": "undefined", "fits": _is_index}
_REDUCTION, _COPYIN = "reduction({operator}: {part})", "copyin({item})"
_TWICE = "firstprivate({item})"
ROLES = [
    Role("shared", "shared({item})", (_last(READ, WRITE),)),
    Role("implicit", "", (), where=lambda site: site.default != "none"),
    Role("private", "private({item})", **_PRIVATE),
    Role("private twice", "private({item})", **_PRIVATE, outer=_TWICE),
    Role("private outside", "", **_PRIVATE, outer="private({item})", where=_shares_work),
    Role("allocate", "firstprivate({name}) allocate({name})", **_FIRSTPRIVATE),
    Role("unallocated", "private({name})", **_UNALLOCATED, fits=_is_allocatable),
    Role("first unallocated", "firstprivate({name})", **_UNALLOCATED, fits=_is_allocatable),
    Role("firstprivate", "firstprivate({item})", **_FIRSTPRIVATE),
    Role(
        *("firstprivate twice", "firstprivate({item})"),
        **_FIRSTPRIVATE,
        outer=_TWICE,
        where=lambda site: site.has("task", "taskloop"),
    ),
    Role("lastprivate", "lastprivate({item})", **_PRIVATE, is_copied_out=True),
    Role(
        *("first and last", "firstprivate({item}) lastprivate({item})"),
        **_FIRSTPRIVATE,
        is_copied_out=True,
        where=_without("simd", "distribute"),
    ),
    Role(
        *("conditional", "lastprivate(conditional: {name})"),
        steps=(_only("mod({k}, 3) == 1", lambda use, k: k % 3 == 1, WRITE, READ),),
        fits=lambda v: _is_scalar(v) and v.storage == "fixed",
        where=_without("distribute", "taskloop"),
    ),
    Role(
        *("linear", "linear({name}: 3)", (READ, ADVANCE)),
        fits=_is_counter,
        where=_without("distribute", "taskloop"),
    ),
    Role("reduction", _REDUCTION, **_REDUCED),
    Role("whole reduction", "reduction({operator}: {name})", (UPDATE_ALL,), fits=_is_reducible),
    Role("inclusive scan", _INSCAN, (UPDATE, SCAN, READ), **_SCANNED),
    Role("exclusive scan", _INSCAN, (READ, SCAN_BEFORE, UPDATE), **_SCANNED),
    Role("reduction outside", "", **_REDUCED, outer=_REDUCTION, where=_shares_work),
    Role(
        *("in_reduction", f"in_{_REDUCTION}"),
        **_REDUCED,
        outer=f"task_{_REDUCTION}",
        where=_is_in_one_thread,
    ),
    Role("task modifier", f"in_{_REDUCTION}", **_REDUCED, outer=_REDUCTION.replace("(", "(task, ")),
    Role(
        *("copyin", _COPYIN),
        **_FIRSTPRIVATE,
        fits=_is_static,
        where=lambda site: site.leaves == ("parallel",),
    ),
    Role("copyin outside", "", (READ,), outer=_COPYIN, fits=_is_static, where=_keeps_threadprivate),
    Role("copyprivate", "copyprivate({name})", (REPLACE,), "undefined", outer="private({name})"),
    Role("copyprivate static", "copyprivate({item})", (REPLACE,), outer=_COPYIN, fits=_is_static),
    Role(
        *("copyprivate local", "copyprivate({name})", (REPLACE,)),
        fits=lambda v: v.home.name == "local",
        where=lambda site: site.is_orphaned,
    ),
    Role("depend", "depend(inout: {part}) {shared}", (READ, PUT)),
    Role("detach", "detach({name})", (FULFIL,), fits=_is_handle),
    Role("detach outside", "detach({name})", (), fits=_is_handle, where=lambda site: site.outer),
    Role(
        *("ordered", "ordered {shared}", _inside("ordered", READ, WRITE)),
        where=_without("simd", "distribute"),
    ),
    Role(
        *("critical", "{shared}", _inside("critical", UPDATE)),
        fits=lambda v: operators(v.type),
        where=_without("simd", "loop", "teams", "distribute"),
    ),
    Role("atomic", "{shared}", _inside("atomic update", UPDATE), **_ATOMIC),
    Role("capture", "{shared}", _inside("atomic capture", READ, UPDATE, race=True), **_ATOMIC),
    Role(
        *("atomic access", "{shared}"),
        steps=(_last(*_inside("atomic read", READ), *_inside("atomic write", PUT)),),
        **_ATOMIC,
    ),
    Role("nontemporal", "nontemporal({name}) {shared}", (READ,)),
    Role(
        *("aligned", "aligned({name}: 1) {shared}", (READ,)),
        fits=lambda v: v.storage in ("allocatable", "pointer") and v.is_whole_array,
    ),
    *_reading("num_threads({three})", _observe(_TEAM_SIZE, lambda k: 3), _without("simd", "loop")),
    *_reading(
        "num_teams({three})", _observe("omp_get_num_teams()", lambda k: 3), _without("simd", "loop")
    ),
    *_reading(
        "schedule(static, {three})",
        _observe(_THREAD, lambda k: (k - 1) // 3 % 3),
        lambda site: _has_team(site) and not site.has("simd"),
    ),
    *_reading("dist_schedule(static, {three})"),
    *_reading(
        "final({three} == 3)",
        _observe("merge(1, 0, omp_in_final())", lambda k: 1),
        _without("simd"),
    ),
    *_reading("grainsize({three})"),
    *_reading("priority({three})"),
    _reading("filter({three} - 1)", _observe(_THREAD, lambda k: 2), _without("taskloop"))[0],
    *_reading("if({three} == 3)"),
    Role("bound", "{shared}", (READ,), fits=_is_integer, where=lambda site: site.is_loop),
    Role("index", "", **_INDEX, where=lambda site: site.is_loop),
    Role("last index", "lastprivate({name})", **_INDEX, where=lambda site: site.is_loop),
    Role(
        *("inner index", "", (COUNT,), "undefined"),
        fits=_is_index,
        where=lambda site: (
            site.has("parallel", "task", "taskloop") and not site.has("simd", "loop")
        ),
    ),
]
BY_NAME = {role.name: role for role in ROLES}
