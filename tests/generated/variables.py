"""Every kind of variable that a clause can name: its type, its shape, and where it lives.

A variable takes its values from a constant pool of its type, so one statement suits every type.
"""

from dataclasses import dataclass
from itertools import product

NUMBERS = (3, -1, 2, -2, 1, -3, 4, 5, 6, -4, 7, -5, 8, -6, 9, -7)
"""What each pool(8, 2) is made from. The first five are small, as reductions multiply them."""


@dataclass(frozen=True, eq=False)
class Type:
    text: str
    family: str
    pool: str
    literal: object
    value: object
    """Both of a number. A tuple stands for a record."""


def _number(text, pool):
    return Type(text, text.partition("(")[0], pool, str, int)


def _logical(text, pool):
    return Type(text, "logical", pool, lambda n: f".{n > 0}.".lower(), lambda n: n > 0)


def _complex(text, pool):
    return Type(text, "complex", pool, lambda n: f"({n}, {n % 2})", lambda n: complex(n, n % 2))


TYPES = [
    *(_number("integer", "i4"), _number("integer(8)", "i8"), _number("integer(2)", "i2")),
    *(_number("real", "r4"), _number("real(8)", "r8")),
    *(_complex("complex", "c4"), _complex("complex(8)", "c8")),
    *(_logical("logical", "l4"), _logical("logical(1)", "l1")),
    Type("character(3)", "character", "words", lambda n: f"'w{n + 20}'", lambda n: f"w{n + 20}"),
    Type("type(pair)", "record", "pairs", lambda n: f"pair({n}, {-n})", lambda n: (n, -n)),
]
MODULE = [
    *("use omp_lib", "type pair", "sequence", "integer :: a, b", "end type", "integer :: one = 1"),
    *(
        f"{type.text}, target :: {type.pool}(8, 2) ="
        f" reshape([{', '.join(map(type.literal, NUMBERS))}], [8, 2])"
        for type in TYPES
    ),
    *("contains", "elemental type(pair) function joined(x, y)", "type(pair), intent(in) :: x, y"),
    *("joined = pair(x%a + y%a, x%b + y%b)", "end function"),
]


@dataclass(frozen=True)
class Part:
    """What a reduction names, and which element of that the unit of work `k` uses."""

    section: str
    element: str
    offset: object


@dataclass(frozen=True, eq=False)
class Shape:
    explicit: str
    deferred: str
    lower: str
    window: str
    """As much of a pool as the variable holds, from the row `at`."""
    offsets: tuple[int, ...]
    strided: str
    parts: tuple[Part, ...]
    """The first is the whole."""


SCALAR = Shape("", "", "", "({at}, 1)", (0,), "(2, 1)", (Part("", "", lambda k: 0),))
SHAPES = [
    SCALAR,
    Shape(
        *("(-1:1)", "(:)", "(-1:)", "({at}:{at} + 2, 1)", (0, 1, 2), "(6:2:-2, 1)"),
        parts=(
            Part("", "(mod({k}, 3) - 1)", lambda k: k % 3),
            Part("(0:1)", "(mod({k}, 2))", lambda k: 1 + k % 2),
            Part("(0)", "(0)", lambda k: 1),
        ),
    ),
    Shape(
        *("(1:2, 0:1)", "(:, :)", "(1:, 0:)", "({at}:{at} + 1, :)", (0, 1, 8, 9), "(1:3:2, :)"),
        parts=(
            Part("", "(mod({k}, 2) + 1, mod({k} / 2, 2))", lambda k: k % 4),
            Part("(:, 1)", "(mod({k}, 2) + 1, 1)", lambda k: 2 + k % 2),
        ),
    ),
]


@dataclass(frozen=True, eq=False)
class Home:
    name: str
    scopes: tuple[str, ...]
    """Where it is declared: the module, the case, `work`, which that calls, or a BLOCK there."""
    storages: tuple[str, ...]
    attribute: str = ""
    is_static: bool = False
    is_dummy: bool = False


_ANYWHERE = ("fixed", "allocatable", "pointer", "strided")
_PASSED = (*_ANYWHERE, "automatic", "assumed")
HOMES = [
    Home("local", ("work",), (*_ANYWHERE, "automatic")),
    Home("block", ("block",), (*_ANYWHERE, "automatic")),
    Home("saved", ("work",), _ANYWHERE, ", save", is_static=True),
    Home("module", ("module",), _ANYWHERE, is_static=True),
    Home("common", ("case", "work"), ("fixed", "pointer"), is_static=True),
    Home("host", ("case",), (*_ANYWHERE, "automatic")),
    Home("saved host", ("case",), _ANYWHERE, ", save", is_static=True),
    Home("dummy", ("case", "work"), _PASSED, is_dummy=True),
    Home("optional", ("case", "work"), _PASSED, ", optional", is_dummy=True),
    Home("absent", ("work",), _PASSED, ", optional", is_dummy=True),
    Home("value", ("case", "work"), ("fixed",), ", value", is_dummy=True),
]
"""A "strided" variable is a pointer to a strided section, and an "assumed" one is passed that."""


@dataclass(frozen=True)
class Variable:
    home: Home
    storage: str
    is_component: bool
    """If so, the storage is the component's and the home is its parent's."""
    shape: Shape
    type: Type
    name: str = ""

    @property
    def exists(self):
        has_extent = self.shape is not SCALAR or self.type.family == "character"
        return self.storage in self.home.storages and not any(
            (
                self.storage in ("automatic", "assumed") and (self.is_component or not has_extent),
                self.storage == "strided" and self.shape is SCALAR,
                self.home.name == "value" and self.shape is not SCALAR and not self.is_component,
            )
        )

    @property
    def text(self):
        return self.name + "%c" * self.is_component

    @property
    def is_pointer(self):
        return self.storage in ("pointer", "strided")

    @property
    def is_per_call(self):
        return self.home.name in ("local", "block", "value")

    @property
    def owner(self):
        """The procedure that gives it its first value, and prints its last."""
        return "work" if self.is_per_call or self.home.scopes == ("work",) else "case"

    @property
    def is_absent(self):
        return self.home.name == "absent"

    @property
    def is_whole_array(self):
        return self.shape is not SCALAR and not self.is_component

    def window(self, at, array=""):
        return (array or self.type.pool) + self.shape.window.format(at=at)

    def values(self, at):
        return [self.type.value(NUMBERS[at - 1 + offset]) for offset in self.shape.offsets]

    def _entity(self, name, storage, attribute=""):
        shape, type = self.shape, self.type.text
        length, bounds, own = {
            "fixed": ("3", shape.explicit, ""),
            "automatic": ("3 * one", shape.explicit.replace("1)", "one)"), ""),
            "assumed": ("*", shape.lower, ""),
            "allocatable": (":", shape.deferred, ", allocatable"),
        }.get(storage, (":", shape.deferred, ", pointer"))
        return f"{type.replace('(3)', f'({length})')}{own}{attribute} :: {name}{bounds}"

    def declarations(self, scope, is_threadprivate):
        name, home, lines = self.name, self.home, []
        if scope == "module" and self.is_component:
            component = self._entity("c", self.storage)
            lines += [f"type {name}_t", "sequence", "integer(8) :: pad", component, "end type"]
        if scope == "module" and (self.is_pointer or self.storage == "assumed"):
            lines.append(f"{self.type.text}, target :: {name}_store(8, 2)")
        if scope not in home.scopes:
            return lines
        is_actual = home.is_dummy and scope == "case"
        attribute = "" if is_actual else home.attribute
        storage = "strided" if is_actual and self.storage == "assumed" else self.storage
        parent = f"type({name}_t){attribute} :: {name}"
        lines.append(parent if self.is_component else self._entity(name, storage, attribute))
        if home.name == "common":
            lines += [f"integer(8) :: {name}_pad", f"common {self.block} {name}_pad, {name}"]
        return lines + [f"!$omp threadprivate({self.block})"] * is_threadprivate

    @property
    def block(self):
        return f"/{self.name}_block/" if self.home.name == "common" else self.name

    @property
    def allocation(self):
        length = "character(3) :: " * (self.type.family == "character")
        return f"allocate({length}{self.text}{self.shape.explicit})"

    def first_value(self, at):
        store, lines = f"{self.name}_store", []
        run = "(2, 1)" if self.shape is SCALAR else "(:, 2)"
        if self.storage == "allocatable":
            lines = [self.allocation]
        elif self.storage == "pointer":
            lines = [f"{self.text}{self.shape.explicit} => {store}{run}"]
        elif self.storage in ("strided", "assumed"):
            lines = [f"{self.text}{self.shape.lower} => {store}{self.shape.strided}"]
        return [*lines, f"{self.text} = {self.window(at)}"]


VARIABLES = [
    variable
    for home in HOMES
    for rest in product(home.storages, (False, True), SHAPES, TYPES)
    if (variable := Variable(home, *rest)).exists
]
