"""Array statements on variables that may overlap, and what NumPy makes of them.

These try the optimisations, which all rest on knowing what a statement can change.
"""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from .cases import Case

SIZE = 12
MODULE = """\
type :: pair
  integer :: x, y
end type
type :: holder
  integer, allocatable :: owned(:)
  integer, pointer :: view(:)
end type
integer, target :: pool(36), grid(12, 12)
integer, pointer :: p(:), cell
integer :: n, plain(-2:9)
contains
subroutine show(values)
  integer :: values(:), i
  print *, sum([(int(values(i), 8) * i, i = 1, size(values))])
end
subroutine bump
  n = mod(n, 3) + 1
  plain(0) = plain(0) + 1
end
function turned(values)
  integer, intent(in) :: values(:)
  integer :: turned(size(values))
  turned = values(size(values):1:-1)
end""".splitlines()
OPENING = """\
integer :: strided(24), local(12), i, k, r
integer, allocatable :: heap(:)
type(pair), target :: pairs(12)
type(holder) :: h
pool = [(i, i = 1, 36)]; grid = reshape([(mod(i, 11), i = 1, 144)], [12, 12])
strided = [(2 * i, i = 1, 24)]; local = 5; plain = [(i * i, i = 1, 12)]; n = 2
pairs = [(pair(i, -i), i = 1, 12)]
allocate(heap(0:11), source=3); h%owned = [(7 - i, i = 1, 12)]
p => pool(1:12); h%view => pool(5:16); cell => pool(7)""".splitlines()
VIEWS = {
    "pool(1:12)": lambda m: m["pool"][:12],
    "pool(3:14)": lambda m: m["pool"][2:14],
    "pool(13:2:-1)": lambda m: m["pool"][12:0:-1],
    "pool(2:35:3)": lambda m: m["pool"][1:35:3],
    "grid(:, 2)": lambda m: m["grid"][:, 1],
    "grid(3, :)": lambda m: m["grid"][2, :],
}
"""What a pointer or a dummy with `target` may be associated with."""
VECTORS = {
    **{f"{name}({{}})": (1, name) for name in ("p", "h%view", "h%owned", "local", "aliased")},
    **{"pool({})": (1, "pool"), "heap({})": (0, "heap"), "plain({})": (-2, "plain")},
    **{"dummy({})": (0, "dummy"), "pairs({})%x": (1, "x"), "pairs({})%y": (1, "y")},
    **{"grid({}, 2)": (1, "column"), "grid(3, {})": (1, "row")},
}
"""Each with its lower bound and its name in the model."""
WRAPPERS = [
    ((), ()),
    (("!$omp parallel num_threads(2)", "!$omp single"), ("!$omp end single", "!$omp end parallel")),
    (("!$omp parallel num_threads(1)",), ("!$omp end parallel",)),
]


def initial_memory():
    count = np.arange(1, SIZE + 1)
    m = {"pool": np.arange(1, 37), "grid": (np.arange(1, 145) % 11).reshape(SIZE, SIZE).T}
    m |= {"strided": 2 * np.arange(1, 25), "local": np.full(SIZE, 5), "plain": count**2, "n": 2}
    m |= {"x": count.copy(), "y": -count, "heap": np.full(SIZE, 3), "h%owned": 7 - count}
    m |= {"p": m["pool"][:12], "h%view": m["pool"][4:16], "cell": m["pool"][6:7]}
    return m | {"column": m["grid"][:, 1], "row": m["grid"][2, :], "dummy": m["strided"][::-2]}


@dataclass(frozen=True)
class Code:
    text: str
    run: object
    """From the model's memory to the value, or to nothing for statements."""


@st.composite
def sections(draw, length):
    """Its start may move with `n` or `r`, which are from 1 to 3. Its value is a NumPy view."""
    form = draw(st.sampled_from(list(VECTORS)))
    lowest, name = VECTORS[form]
    steps = [step for step in (1, 1, -1, 2, -2) if abs(step) * (length - 1) + 3 < SIZE]
    if not steps:
        return Code(form.format(f"{lowest}:{lowest + SIZE - 1}"), lambda m: m[name][:SIZE])
    step, shift = draw(st.sampled_from(steps)), draw(st.sampled_from((None, None, "n", "r")))
    span = abs(step) * (length - 1)
    start = draw(st.integers(0, SIZE - 4 - span))
    ends = [f"{lowest + start + end}{f' + {shift}' if shift else ''}" for end in (0, span)]

    def view(m):
        first = start + m.get(shift, 0)
        return m[name][first : first + span + 1][::step]

    return Code(form.format(":".join([*ends[:: np.sign(step)], str(step)])), view)


@st.composite
def elements(draw, index):
    """The element that the loop variable `index`, from 2 to 9, names or nearly names."""
    form = draw(st.sampled_from(list(VECTORS)))
    (lowest, name), offset = VECTORS[form], draw(st.sampled_from((0, 0, -1, 1, 2)))
    text = form.format(f"{index} + ({lowest - 1 + offset})")
    return Code(text, lambda m: m[name][m[index] - 1 + offset :][:1])


SCALARS = st.sampled_from([Code(name, lambda m, name=name: m[name]) for name in ("n", "r", "cell")])


@st.composite
def operands(draw, length):
    part = draw(sections(length))
    forms = {
        "{}": np.copy,
        "({})": np.copy,
        "turned({})": np.flip,
        "cshift({}, 1)": lambda values: np.roll(values, -1),
        "sum({})": np.sum,
        "maxval({})": np.max,
    }
    form = draw(st.sampled_from([*forms, *["{}"] * 6]))
    return Code(form.format(part.text), lambda m: forms[form](part.run(m)))


def _assignment(target, first, second, third):
    def run(m):
        target.run(m)[:] = np.fmod(first.run(m) + second.run(m) * third.run(m), 997)

    return Code(f"{target.text} = mod({first.text} + {second.text} * {third.text}, 997)", run)


def _loop(index, first, last, body):
    def run(m):
        for m[index] in range(first, last + 1):
            for statement in body:
                statement.run(m)

    lines = [f"do {index} = {first}, {last}", *(statement.text for statement in body), "end do"]
    return Code("\n".join(lines), run)


@st.composite
def array_statements(draw):
    length = draw(st.sampled_from((3, 4, 8, SIZE)))
    target, source = draw(sections(length)), draw(operands(length))
    match draw(st.sampled_from(("copy", "update", "mix", "where"))):
        case "copy" if not source.text.startswith("sum"):
            return Code(
                f"{target.text} = {source.text}",
                lambda m: np.copyto(target.run(m), np.copy(source.run(m))),
            )
        case "where":
            mask = draw(sections(length))
            return Code(
                f"where (mod({mask.text}, 2) == 0) {target.text} = mod({source.text}, 997)",
                lambda m: np.copyto(
                    target.run(m), np.fmod(source.run(m), 997), where=mask.run(m) % 2 == 0
                ),
            )
        case "update":
            return _assignment(target, target, source, draw(SCALARS))
        case _:
            return _assignment(target, source, draw(operands(length)), draw(SCALARS))


@st.composite
def element_loops(draw):
    target = draw(elements("i"))
    if draw(st.booleans()):
        update = _assignment(target, draw(elements("i")), draw(elements("i")), draw(SCALARS))
        return _loop("i", 2, 9, [update, *draw(st.lists(changes(), max_size=1))])
    entry = Code("grid(i, k)", lambda m: m["grid"][m["i"] - 1, m["k"] - 1])
    update = _assignment(target, target, entry, draw(elements("k")))
    return _loop("k", 2, draw(st.integers(4, 9)), [_loop("i", 2, 9, [update])])


def _bump(m):
    m["n"] = m["n"] % 3 + 1
    m["plain"][2] += 1


@st.composite
def changes(draw):
    """Statements that make what was read before them stale."""
    pointer, view = draw(st.sampled_from(("p", "h%view"))), draw(st.sampled_from(list(VIEWS)))
    choices = [
        Code("call bump", _bump),
        Code("n = 4 - n", lambda m: m.update(n=4 - m["n"])),
        Code(f"{pointer} => {view}", lambda m: m.update({pointer: VIEWS[view](m)})),
        Code("cell => p(n)", lambda m: m.update(cell=m["p"][m["n"] - 1 :][:1])),
        Code(
            "h%owned = [h%owned(2:), n, r]",
            lambda m: m.update({"h%owned": np.append(m["h%owned"][1:], [m["n"], m["r"]])}),
        ),
    ]
    return draw(st.sampled_from(choices))


@st.composite
def array_cases(draw):
    kinds = st.one_of(array_statements(), array_statements(), element_loops(), changes())
    work = _loop("r", 1, 3, draw(st.lists(kinds, min_size=4, max_size=6)))
    before, after = draw(st.sampled_from(WRAPPERS))
    view = draw(st.sampled_from(list(VIEWS)))
    m = initial_memory()
    m["aliased"] = VIEWS[view](m)
    work.run(m)
    shown = {name: name for name in ("pool", "strided", "local", "plain", "heap", "h%owned")}
    shown |= {"pairs%x": "x", "pairs%y": "y", "reshape(grid, [144])": "grid"}
    results = [m[name].flatten("F") for name in shown.values()]
    body = (
        *OPENING,
        f"call work(strided(24:1:-2), {view})",
        *(f"call show({text})" for text in shown),
        *("contains", "subroutine work(dummy, aliased)", "integer :: dummy(0:), i, k, r"),
        *("integer, target :: aliased(:)", *before, *work.text.split("\n"), *after, "end"),
    )
    return Case(body, tuple(int(each @ np.arange(1, len(each) + 1)) for each in results))
