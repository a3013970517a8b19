"""Loop nests under every loop construct, and what running them in order would give."""

import operator
from dataclasses import dataclass
from functools import reduce

from hypothesis import strategies as st

from .cases import Case

MODULE = """\
contains
subroutine show(values)
  integer(8), value :: values
  print *, values
end
subroutine show_hits(hits)
  integer :: hits(0:215), n
  integer(8) :: total
  total = 0
  do n = 0, 215
    total = total + hits(n) * (n + 1_8)
  end do
  call show(total)
end""".splitlines()
MOST_TRIPS = (40, 14, 6)
"""Of each loop in a nest of one, two or three, so that `hits` has room for every iteration."""

# The directives from the outside in. The last one has the loops.
NESTS = [
    *(["parallel do"], ["parallel", "do"], ["parallel do simd"], ["parallel", "do simd"], ["do"]),
    *(["simd"], ["parallel", "loop"], ["parallel", "single", "taskloop"], ["teams distribute"]),
    *(["teams distribute parallel do"], ["teams", "distribute parallel do simd"], ["teams loop"]),
    *(["target parallel do"], ["target", "parallel", "do"], ["target simd"], ["target teams loop"]),
    *(["target teams distribute"], ["target teams distribute simd"], ["target parallel do simd"]),
    *(["target teams distribute parallel do"], ["target teams distribute parallel do simd"]),
    ["target", "teams", "distribute parallel do"],
    ["target teams", "distribute"],
]


def _option(template, *choices):
    return st.sampled_from(["", *map(template.format, choices)])


_CHUNKED = [
    f"{kind}{chunk}"
    for kind in ("static", "dynamic", "guided")
    for chunk in ("", ", 1", ", 3", ", 50")
]
CLAUSES = {
    "teams": [_option("num_teams({})", 1, 2, 3, 5), _option("thread_limit({})", 1, 2, 4)],
    "distribute": [_option("dist_schedule(static{})", "", ", 1", ", 4", ", 100")],
    "parallel": [_option("num_threads({})", 1, 2, 3, 5)],
    "do": [_option("schedule({})", *_CHUNKED, "auto", "runtime", "monotonic: dynamic, 2")],
    "simd": [_option("simdlen({})", 2, 8)],
    "taskloop": [_option("{}", "grainsize(1)", "grainsize(4)", "num_tasks(3)", "num_tasks(500)")],
}


@dataclass(frozen=True)
class Reduction:
    name: str
    statement: str
    """Of the variable `{r}` and the iteration's number `w`, which is from 0 to 100."""
    start: int
    step: object
    types: tuple[str, ...] = ("integer", "integer(8)")


_NUMBERS = ("integer", "integer(8)", "real", "real(8)")
REDUCTIONS = [
    Reduction("+", "{r} + w", 7, operator.add, _NUMBERS),
    Reduction("*", "{r} * (1 - 2 * mod(w, 2))", 3, lambda r, w: r * (1 - 2 * (w % 2)), _NUMBERS),
    Reduction(
        "max", "max({r}, {type}(w - 200, kind({r})))", -170, lambda r, w: max(r, w - 200), _NUMBERS
    ),
    Reduction("min", "min({r}, {type}(w, kind({r})))", 70, min, (*_NUMBERS, "integer(1)")),
    Reduction("ieor", "ieor({r}, int(w, kind({r})))", 5, operator.xor, ("integer(2)", "integer")),
    Reduction("ior", "ior({r}, int(w, kind({r})))", 256, operator.or_),
    Reduction("iand", "iand({r}, int(-1 - w, kind({r})))", 511, lambda r, w: r & ~w),
]


@dataclass(frozen=True)
class Loop:
    index: str
    kind: int
    first: int
    last: int
    step: int
    is_constant: bool

    @property
    def values(self):
        return range(self.first, self.last + (1 if self.step > 0 else -1), self.step)

    @property
    def bounds(self):
        numbers = self.first, self.last, self.step
        return {f"{self.index}{n}": f"{number}_{self.kind}" for n, number in enumerate(numbers)}


@st.composite
def loops(draw, index, most_trips):
    """Anywhere in the range of its kind, so long as the index and the span stay within that."""
    kind = draw(st.sampled_from((4, 8, 2, 1)))
    huge = 2 ** (8 * kind - 1) - 1
    trips = draw(st.sampled_from([*range(1, most_trips + 1), 0]))
    stride = min(draw(st.sampled_from((1, 1, 2, 3, 7, huge))), huge // (trips + 2))
    first = draw(st.sampled_from((1, 0, -5, 9, -huge + stride, huge)))
    first = min(first, huge - (trips + 1) * stride)
    last = first + (trips - 1) * stride + draw(st.integers(0, stride - 1))
    sign = draw(st.sampled_from((1, -1)))
    return Loop(index, kind, sign * first, sign * last, sign * stride, draw(st.booleans()))


def _weights(nest):
    """`w` of each iteration, in order."""
    weights = [0]
    for loop in nest:
        weights = [(w * 31 + value % 128) % 101 for w in weights for value in loop.values]
    return weights


def _loop_lines(nest, statements):
    weight, position, heads = "0", "0", []
    for loop in nest:
        first, last, step = loop.bounds.values() if loop.is_constant else loop.bounds
        heads.append(f"do {loop.index} = {first}, {last}, {step}")
        weight = f"mod({weight} * 31 + int(iand({loop.index}, 127_{loop.kind})), 101)"
        position = f"({position}) * {len(loop.values)} + ({loop.index} - ({first})) / ({step})"
    body = [f"w = {weight}", f"at = {position}", "hits(at) = hits(at) + w + 1", *statements]
    return [*heads, *body, *["end do"] * len(nest)]


@st.composite
def loop_cases(draw):
    depth = draw(st.sampled_from((1, 1, 2, 2, 3)))
    nest = [draw(loops(index, MOST_TRIPS[depth - 1])) for index in "ijk"[:depth]]
    directives = draw(st.sampled_from(NESTS))
    words = " ".join(directives).split()
    weights = _weights(nest)
    declarations = ["integer :: hits(0:215), w, at"]
    for loop in nest:
        values = "".join(f", {name} = {value}" for name, value in loop.bounds.items())
        declarations.append(f"integer({loop.kind}) :: {loop.index}{values}")
    before, statements, after = ["hits = 0"], [], ["call show_hits(hits)"]
    expected = [sum((w + 1) * (at + 1) for at, w in enumerate(weights))]

    # A reduction goes on the directive that has the loops, and on `teams`.
    reductions, results = [], []
    for name in ("r", "s")[: draw(st.integers(0, 2))]:
        reduction = draw(st.sampled_from(REDUCTIONS))
        type = draw(st.sampled_from(reduction.types))
        # Flang 22 fails on an array in the reduction of `teams loop`.
        size = 0 if directives[-1].endswith("teams loop") else draw(st.sampled_from((0, 0, 0, 2)))
        declarations.append(f"{type} :: {name}" + (f"({size})" if size else ""))
        before.append(f"{name} = {reduction.start}")
        variable = f"{name}(mod(at, {size}) + 1)" if size else name
        convert = "real" if "real" in type else "int"
        statements.append(f"{variable} = " + reduction.statement.format(r=variable, type=convert))
        reductions.append(f"reduction({reduction.name}: {name})")
        results.append(name)
        for part in range(size or 1):
            after.append(f"call show(int({f'{name}({part + 1})' if size else name}, 8))")
            expected.append(reduce(reduction.step, weights[part :: size or 1], reduction.start))

    own = [f"collapse({draw(st.integers(1, depth))})", *reductions]
    private = ["at", *(loop.index for loop in nest[int(own[0][-2]) :])]
    # Flang has no `lastprivate` on `loop`, nor on `distribute` without `do`.
    allows_last = "loop" not in words and ("do" in words or "distribute" not in words)
    if weights and allows_last and "teams" not in words and draw(st.booleans()):
        own.append("lastprivate(w)")
        # A combined `target` maps it by itself, and may not name it in `map`.
        results += ["w"] * ("target" not in directives[-1])
        after.append("call show(int(w, 8))")
        expected.append(weights[-1])
    else:
        private.append("w")
    own.append(f"private({', '.join(private)})")

    opening = []
    for directive in directives:
        leaves = directive.split()
        clauses = [draw(option) for leaf in leaves for option in CLAUSES.get(leaf, ())]
        if "target" in leaves:
            clauses.append(f"map(tofrom: {', '.join(['hits', *results])})")
        if directive is directives[-1]:
            clauses += own
        elif "teams" in leaves:
            clauses += reductions
            own = [each for each in own if each not in reductions or "parallel" in directives[-1]]
        opening.append(" ".join(["!$omp", directive, *filter(None, clauses)]))
    closing = [f"!$omp end {directive}" for directive in reversed(directives[:-1])]
    body = (*declarations, *before, *opening, *_loop_lines(nest, statements), *closing, *after)
    return Case(body, tuple(expected))
