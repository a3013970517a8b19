"""The items of a reduction clause, and the three steps that their recipe gives.

Each taker creates a private copy that holds the neutral element, works on it, and combines it
into the original. A recipe is *by value* (its regions take and yield values) or *by reference*
(they take addresses; Flang uses this for arrays and allocatables). Here both work on addresses.
"""

from dataclasses import dataclass

from xdsl.ir import Attribute, BlockArgument, SSAValue

from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder


@dataclass(frozen=True)
class Reduction:
    recipe: omp.DeclareReductionOp
    by_reference: bool
    original: SSAValue
    argument: BlockArgument
    """Stands for the private copy inside the construct."""

    @property
    def value_type(self) -> Attribute:
        return self.recipe.initializerRegion.blocks[0].args[0].type

    @property
    def has_descriptor(self) -> bool:
        return bool(self.recipe.dataPtrPtrRegion.blocks)

    @property
    def reads_original(self) -> bool:
        """Whether a copy may start from the original's value (`omp_orig`), not just its shape."""
        mold = self.recipe.initializerRegion.blocks[0].args[0]
        is_said = "xomp.reads_original" in self.recipe.attributes
        return is_said or (bool(mold.uses) and not self.has_descriptor)

    def allocate(self, b: Builder) -> SSAValue:
        if self.by_reference:
            storage = b.inline(self.recipe.allocRegion, clone=True)
            return storage[0] if storage else b.undef(self.original.type)
        return b.alloca(self.value_type)

    def initialize(self, b: Builder, storage: SSAValue, mold: SSAValue) -> SSAValue:
        """Makes `storage` a neutral element, and gives the copy's address."""
        region = self.recipe.initializerRegion
        if self.by_reference:
            return b.inline(region, (mold, storage)[: len(region.blocks[0].args)], clone=True)[0]
        type = self.value_type
        value = b.load(type, mold) if self.reads_original else b.undef(type)
        b.store(b.inline(region, (value,), clone=True)[0], storage)
        return storage

    def create(self, b: Builder) -> SSAValue:
        return self.initialize(b, self.allocate(b), self.original)

    def combine(self, b: Builder, total: SSAValue, part: SSAValue) -> None:
        """`total = total op part`, not atomically."""
        region = self.recipe.reductionRegion
        if self.by_reference:
            b.inline(region, (total, part), clone=True)
        else:
            values = [b.load(self.value_type, address) for address in (total, part)]
            b.store(b.inline(region, values, clone=True)[0], total)

    def destroy(self, b: Builder, copy: SSAValue) -> None:
        if self.recipe.cleanupRegion.blocks:
            value = copy if self.by_reference else b.load(self.value_type, copy)
            b.inline(self.recipe.cleanupRegion, (value,), clone=True)


def reductions_of(op: omp.RegionOp, symbols: Symbols, clause: str = "reduction") -> list[Reduction]:
    """`clause` may also be "in_reduction" or "task_reduction". An op without it has no items."""
    if not getattr(op, f"{clause}_vars", None):
        return []
    originals, arguments = op.clause(f"{clause}_vars"), op.block_args(f"{clause}_vars")
    flags = getattr(op, f"{clause}_byref")
    items: list[Reduction] = []
    for position, name in enumerate(getattr(op, f"{clause}_syms")):
        recipe = symbols.by_name.get(name.string_value())
        if not isinstance(recipe, omp.DeclareReductionOp):
            raise CompileError(f"{name} is not an omp.declare_reduction", op)
        by_reference = flags is not None and bool(flags.get_values()[position])
        items.append(Reduction(recipe, by_reference, originals[position], arguments[position]))
    return items


def has_modifier(op: omp.RegionOp, modifier: omp.ReductionModifier) -> bool:
    present = op.reduction_mod if isinstance(op, omp.ReductionClause) else None
    return present is not None and present.data is modifier
