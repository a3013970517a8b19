"""Finding and removing the copy that a construct's clause makes of a variable."""

from collections.abc import Iterator
from typing import NamedTuple

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, SymbolRefAttr, i1
from xdsl.ir import BlockArgument, Operation, SSAValue

from xomp.abi.names import source_name
from xomp.analysis.addresses import Link, declaration_of
from xomp.dialects import omp

_CLAUSES = ("private", "reduction", "in_reduction")


class Copy(NamedTuple):
    op: omp.RegionOp
    clause: str
    argument: BlockArgument

    @property
    def position(self) -> int:
        return self.op.block_args(f"{self.clause}_vars").index(self.argument)

    @property
    def original(self) -> SSAValue:
        return self.op.clause(f"{self.clause}_vars")[self.position]

    @property
    def variable(self) -> str | None:
        """The unique name of the Fortran variable."""
        declaration = declaration_of(self.original, Link.ANY | Link.PRESENT)
        return declaration and declaration.uniq_name.data

    @property
    def recipe(self) -> str:
        return getattr(self.op, f"{self.clause}_syms").data[self.position].string_value()

    def remove(self, replacement: SSAValue) -> None:
        entries = _entries(self.op, self.clause)
        del entries[position := self.position]
        variables = list(self.op.clause(f"{self.clause}_vars"))
        del variables[position]
        self.argument.replace_all_uses_with(replacement)
        self.op.entry_block.erase_arg(self.argument)
        self.op.set_clause(f"{self.clause}_vars", variables)
        _set_entries(self.op, self.clause, entries)

    def use_recipe(self, name: str) -> None:
        entries = _entries(self.op, self.clause)
        entries[self.position] = SymbolRefAttr(name), entries[self.position][1]
        _set_entries(self.op, self.clause, entries)


def add_reduction(op: omp.RegionOp, clause: str, recipe: str, variable: SSAValue) -> SSAValue:
    """By reference. Gives what stands for the copy."""
    _set_entries(op, clause, [*_entries(op, clause), (SymbolRefAttr(recipe), True)])
    return op.bind(f"{clause}_vars", variable)


def _entries(op: omp.RegionOp, clause: str) -> list[tuple[SymbolRefAttr, bool]]:
    names = list(getattr(op, f"{clause}_syms") or ())
    flags = getattr(op, f"{clause}_byref", None)
    return list(
        zip(names, map(bool, flags.get_values() if flags else [0] * len(names)), strict=True)
    )


def _set_entries(op: omp.RegionOp, clause: str, entries: list[tuple[SymbolRefAttr, bool]]) -> None:
    op.properties.pop(f"{clause}_byref", None)
    op.properties.pop(f"{clause}_syms", None)
    if entries:
        op.properties[f"{clause}_syms"] = ArrayAttr(name for name, _ in entries)
    if entries and clause != "private":
        op.properties[f"{clause}_byref"] = DenseArrayBase.from_list(i1, [f for _, f in entries])


def ops_of_directive(op: Operation) -> list[omp.RegionOp]:
    """Outermost first. For a loop nest: its wrappers, and the `parallel` of a composite."""
    if not isinstance(op, omp.LoopNestOp):
        return [op] if isinstance(op, omp.RegionOp) else []
    ops: list[omp.RegionOp] = []
    while isinstance(outer := (ops[0] if ops else op).parent_op(), omp.LoopWrapper):
        ops.insert(0, outer)
    is_composite = isinstance(outer, omp.ParallelOp) and "omp.composite" in outer.attributes
    return [outer, *ops] if is_composite and isinstance(outer, omp.ParallelOp) else ops


def copies_in(op: omp.RegionOp) -> Iterator[Copy]:
    for clause in _CLAUSES:
        if getattr(op, f"{clause}_vars", None):
            yield from (Copy(op, clause, each) for each in op.block_args(f"{clause}_vars"))


def copies_of(name: str, ops: list[omp.RegionOp]) -> list[Copy]:
    copies = (copy for op in ops for copy in copies_in(op))
    return [copy for copy in copies if source_name(copy.variable or "") == name]
