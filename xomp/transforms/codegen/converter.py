"""The forward walk that rebuilds a module in `llvm`.

Each op has a rule: a function that emits code for it and returns what its results become. The
old IR is only read, so a rule can still ask an operand's FIR type, or which op defined it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any, TypeVar, get_args, get_type_hints

from xdsl.dialects.builtin import LocationAttr, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from xomp.abi.calls import is_unsigned
from xomp.abi.layout import LayoutError, is_integer, llvm_type
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Operand
from xomp.transforms.codegen.emitter import Emitter
from xomp.transforms.codegen.values import Value, Zero, emit

Results = Value | Sequence[Value] | None
_Notes = TypeVar("_Notes")
_Rule = TypeVar("_Rule", bound=Callable[["Converter", Any], Results])

RULES: dict[str, Callable[[Converter, Any], Results]] = {}
"""By the name of an op, or of a dialect for all its other ops."""

_RULE_MODULES = {
    "fir": """arrays bindings box_ops branches calls closures complexes globals loops memory records
        scalars""",
    "arith": "scalars",
    "builtin": "scalars",
    "cf": "branches",
    "complex": "complexes",
    "func": "calls",
    "llvm": "openmp",
    "math": "maths",
    "memref": "memrefs",
    "omp": "openmp",
    "tgt": "openmp",
    "printf": "output",
    "scf": "structured",
    "ub": "scalars",
    "vector": "output",
}
"""Where each dialect's rules are. They load on first use, as importing a dialect takes time."""

_YIELDS = frozenset(
    {
        *("fir.has_value", "fir.result", "fir.yield", "memref.alloca_scope.return"),
        *("scf.condition", "scf.reduce", "scf.reduce.return", "scf.yield"),
    }
)
"""Terminators that hand values to the op around them."""


def rule(function: _Rule) -> _Rule:
    """Registers a rule for the op classes that its parameter `op` is annotated with."""
    annotation = get_type_hints(function)["op"]
    for op_class in get_args(annotation) or (annotation,):
        RULES[op_class.name] = function
    return function


def rule_for(*names: str) -> Callable[[_Rule], _Rule]:
    """Registers a rule for the ops that a table names."""

    def register(function: _Rule) -> _Rule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register


def _load_rule(op: Operation) -> Callable[[Converter, Any], Results]:
    dialect = op.dialect_name()
    for module in _RULE_MODULES.get(dialect, "").split():
        import_module(f"{__package__}.{module}")
    if (found := RULES.get(op.name) or RULES.get(dialect)) is None:
        raise unsupported(f"'{op.get_attr_or_prop('op_name__') or op.name}'".replace('"', ""), op)
    RULES[op.name] = found
    return found


def wrap(number: int, type: Attribute) -> int:
    """The value that an integer of this type has when it is given `number`."""
    stored = llvm_type(type)
    assert is_integer(stored)
    half = 0 if is_unsigned(type) else 1 << stored.bitwidth - 1
    return (number + half) % (1 << stored.bitwidth) - half


def _reachable_blocks(entry: Block) -> list[Block]:
    """In reverse post-order, which puts each definition before its uses."""

    def successors(block: Block) -> list[Block]:
        return list(block.last_op.successors) if block.last_op else []

    order: list[Block] = []
    seen, stack = {entry}, [(entry, successors(entry))]
    while stack:
        block, pending = stack[-1]
        if not pending:
            order.append(stack.pop()[0])
        elif (block := pending.pop()) not in seen:
            seen.add(block)
            stack.append((block, successors(block)))
    return order[::-1]


class Converter(Emitter):
    def __init__(self, source: Symbols, target: Symbols, location: LocationAttr) -> None:
        super().__init__(target, location)
        self.source = source
        """The symbols of the module that is being read."""
        self.values: dict[SSAValue, Value] = {}
        self.blocks: dict[Block, Block] = {}
        self._notes: dict[type[Any], Any] = {}

    def notes(self, kind: type[_Notes]) -> _Notes:
        """What one group of rules keeps for itself while a module is converted."""
        if kind not in self._notes:
            self._notes[kind] = kind()
        return self._notes[kind]

    # Operands

    def __getitem__(self, old: SSAValue) -> Value:
        if (value := self.values.get(old)) is None:
            raise CompileError(f"a value of type {old.type} cannot be used here", self.location)
        return value

    def get(self, old: SSAValue) -> SSAValue:
        return emit(self, self[old], llvm_type(old.type))

    def get_all(self, olds: Iterable[SSAValue]) -> list[SSAValue]:
        return [self.get(old) for old in olds]

    def as_index(self, old: SSAValue) -> Operand:
        """An integer as an `i64`."""
        if isinstance(value := self[old], int | Zero):
            return value if isinstance(value, int) else 0
        return self.resize(self.get(old), i64, not is_unsigned(old.type))

    def indices(self, olds: Iterable[SSAValue]) -> list[Operand]:
        return [self.as_index(old) for old in olds]

    def fit(self, value: Operand, result: SSAValue) -> Operand:
        """An integer at the width of an op's result."""
        if isinstance(value, int):
            return wrap(value, result.type)
        return self.resize(value, llvm_type(result.type))

    def bind(self, olds: Sequence[SSAValue], values: Sequence[Value]) -> None:
        if len(olds) != len(values):
            raise VerifyException(f"expected {len(olds)} values, not {len(values)}")
        self.values.update(zip(olds, values, strict=True))

    # Ops and regions

    def convert_op(self, op: Operation) -> None:
        outer, self.location = self.location, op.location
        try:
            results = (RULES.get(op.name) or _load_rule(op))(self, op)
        except (LayoutError, VerifyException) as error:
            raise CompileError(str(error), op) from None
        if isinstance(results, Sequence):
            self.bind(op.results, results)
        elif results is not None:
            self.values[op.results[0]] = results
        self.location = outer

    def _convert_block(self, block: Block) -> Operation | None:
        """Gives the terminator instead of converting it, if it yields."""
        for op in block.ops:
            if op.name in _YIELDS:
                return op
            self.convert_op(op)
        return None

    def convert_region(self, region: Region, after: Block | None = None) -> None:
        """Converts a region from the cursor on. Its yields branch to `after`."""
        if region.first_block is None:
            return
        blocks = _reachable_blocks(region.first_block)
        self.blocks[blocks[0]] = self.block
        for block in reversed(blocks[1:]):
            self.blocks[block] = self.new_block(*map(llvm_type, block.arg_types))
            self.bind(block.args, self.blocks[block].args)
        for block in blocks:
            self.move_to(self.blocks[block])
            if (terminator := self._convert_block(block)) is not None:
                if after is None:
                    raise CompileError(f"'{terminator.name}' cannot end this region", terminator)
                self.br(after, *self.get_all(terminator.operands))

    def run(self, region: Region, arguments: Sequence[Value] = ()) -> Sequence[Value]:
        """Converts a region in line, and gives the values that it yields."""
        if (entry := region.first_block) is None:
            return ()
        self.bind(entry.args, arguments)
        last = entry.last_op
        if last is None or not (last.successors or last.name.endswith(".unreachable")):
            terminator = self._convert_block(entry)
            return [self[old] for old in terminator.operands] if terminator else ()
        after = self.new_block(*map(llvm_type, _yielded_types(region)))
        self.convert_region(region, after)
        self.move_to(after)
        return after.args

    def run_emitted(self, region: Region, arguments: Sequence[Value] = ()) -> list[SSAValue]:
        """As `run`, for values that go on to a branch."""
        yielded = zip(self.run(region, arguments), _yielded_types(region), strict=True)
        return [emit(self, value, llvm_type(type)) for value, type in yielded]


def _yielded_types(region: Region) -> Sequence[Attribute]:
    ends = (block.last_op for block in region.blocks)
    return next((op.operand_types for op in ends if op and op.name in _YIELDS), ())
