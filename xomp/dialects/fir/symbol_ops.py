"""What a module declares: globals, facts about derived types, and recipes for DO CONCURRENT."""

from typing import ClassVar

from xdsl.dialects.builtin import (
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    i64,
)
from xdsl.ir import Attribute, Region
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.traits import (
    HasParent,
    IsolatedFromAbove,
    IsTerminator,
    NoMemoryEffect,
    Pure,
    ReturnLike,
    SingleBlockImplicitTerminator,
    SymbolOpInterface,
)

from .attributes import (
    LocalitySpecifierType,
    LocalitySpecifierTypeAttr,
)
from .base import (
    DescribesSource,
    FIROp,
)
from .constraints import (
    ARRAY,
    TYPE,
    Number,
    Numbers,
    Stripped,
    SymbolName,
    Word,
    require,
)
from .records import RecordType
from .syntax import Parts

_LINKAGES = ("common", "internal", "linkonce", "linkonce_odr", "weak")


class _SymbolOp(FIROp):
    sym_name = prop_def(SymbolName())
    type = prop_def(TYPE)

    traits = traits_def(IsolatedFromAbove(), SymbolOpInterface())


@irdl_op_definition
class GlobalOp(_SymbolOp):
    """A variable in static storage, set by `initVal` or by its region; with neither, external."""

    name = "fir.global"

    symref = prop_def(SymbolRefAttr)
    initVal = opt_prop_def(Attribute)
    constant = opt_prop_def(UnitAttr)
    target = opt_prop_def(UnitAttr)
    linkName = opt_prop_def(Word())
    data_attr = opt_prop_def(Attribute)
    alignment = opt_prop_def(Number(i64))
    region = region_def()

    SYNTAX: ClassVar[str] = (
        "($linkName^)? $sym_name (`(` $initVal^ `)`)? implied($symref) attr-dict"
        "(`constant` $constant^)? (`target` $target^)? `:` $type ($region^)?"
    )

    @classmethod
    def infer(cls, parser: Parser, parts: Parts) -> None:
        if isinstance(name := parts.entries["sym_name"], StringAttr):
            parts.entries["symref"] = SymbolRefAttr(name)

    def verify_(self) -> None:
        require(len(self.region.blocks) <= 1, "its initializer must be one block")
        if self.linkName is not None:
            require(self.linkName.data in _LINKAGES, f"its linkage must be one of {_LINKAGES}")


@irdl_op_definition
class HasValueOp(FIROp):
    """Ends the initializer of a global."""

    name = "fir.has_value"

    resval = operand_def()

    traits = traits_def(IsTerminator(), HasParent(GlobalOp))
    SYNTAX: ClassVar[str] = "$resval attr-dict `:` type($resval)"


@irdl_op_definition
class GlobalLenOp(FIROp):
    """The value of a length parameter of a global."""

    name = "fir.global_len"

    lenparam = prop_def(Word(quoted=True))
    intval = prop_def(IntegerAttr)

    SYNTAX: ClassVar[str] = "$lenparam `,` $intval attr-dict"


@irdl_op_definition
class UseStmtOp(FIROp):
    """A USE statement, kept for debug information."""

    name = "fir.use_stmt"

    module_name = prop_def(StringAttr)
    only_symbols = opt_prop_def(ARRAY)
    renames = opt_prop_def(ARRAY)

    traits = traits_def(DescribesSource())
    SYNTAX: ClassVar[str] = (
        "$module_name (`only_symbols` `[` $only_symbols^ `]`)? (`renames` `[` $renames^ `]`)?"
        "attr-dict"
    )


@irdl_op_definition
class FirEndOp(IRDLOperation):
    """Ends a table of `fir.type_info`, whose syntax leaves it out."""

    name = "fir.end"

    traits = traits_def(IsTerminator(), NoMemoryEffect())


@irdl_op_definition
class TypeInfoOp(_SymbolOp):
    """What a record type does not say of a derived type: its parent, bindings and defaults."""

    name = "fir.type_info"

    parent_type = opt_prop_def(TYPE)
    abstract = opt_prop_def(UnitAttr)
    no_init = opt_prop_def(UnitAttr)
    no_destroy = opt_prop_def(UnitAttr)
    no_final = opt_prop_def(UnitAttr)
    dispatch_table = region_def()
    component_info = region_def()

    traits = traits_def(SingleBlockImplicitTerminator(FirEndOp))
    SYNTAX: ClassVar[str] = (
        "$sym_name (`abstract` $abstract^)? (`noinit` $no_init^)? (`nodestroy` $no_destroy^)?"
        "(`nofinal` $no_final^)? (`extends` $parent_type^)? attr-dict `:` $type"
        "(`dispatch_table` $dispatch_table^)? (`component_info` $component_info^)?"
    )

    def verify_(self) -> None:
        require(isinstance(self.type, RecordType), "type must be a fir.type")
        require(isinstance(self.parent_type, RecordType | None), "parent_type must be a fir.type")
        for block in self.dispatch_table.blocks:
            entries = (isinstance(op, DTEntryOp | FirEndOp) for op in block.ops)
            require(all(entries), "a dispatch table can only hold fir.dt_entry")


@irdl_op_definition
class DTEntryOp(FIROp):
    """A type-bound procedure."""

    name = "fir.dt_entry"

    method = prop_def(Word(quoted=True))
    proc = prop_def(SymbolRefAttr)
    deferred = opt_prop_def(UnitAttr)

    traits = traits_def(HasParent(TypeInfoOp))
    SYNTAX: ClassVar[str] = "$method `,` $proc (`deferred` $deferred^)? attr-dict"


@irdl_op_definition
class DTComponentOp(FIROp):
    """A component's lower bounds and default value."""

    name = "fir.dt_component"

    component_name = prop_def(StringAttr, prop_name="name")
    lower_bounds = opt_prop_def(Numbers(i64))
    init_val = opt_prop_def(SymbolRefAttr)

    traits = traits_def(HasParent(TypeInfoOp))
    SYNTAX: ClassVar[str] = "$component_name (`lbs` $lower_bounds^)? (`init` $init_val^)? attr-dict"


def _verify_arity(name: str, region: Region, count: int) -> None:
    if region.first_block is not None:
        require(len(region.first_block.args) == count, f"`{name}` must take {count} argument(s)")


@irdl_op_definition
class LocalitySpecifierOp(_SymbolOp):
    """How to make, fill and free a LOCAL or LOCAL_INIT variable, as `omp.private` does."""

    name = "fir.local"

    locality_specifier_type = prop_def(Stripped(LocalitySpecifierTypeAttr))
    init_region = region_def()
    copy_region = region_def()
    dealloc_region = region_def()

    SYNTAX: ClassVar[str] = (
        "$locality_specifier_type $sym_name `:` $type (`init` $init_region^)?"
        "(`copy` $copy_region^)? (`dealloc` $dealloc_region^)? attr-dict"
    )

    def verify_(self) -> None:
        _verify_arity("init", self.init_region, 2)
        _verify_arity("copy", self.copy_region, 2)
        _verify_arity("dealloc", self.dealloc_region, 1)
        is_initialized = self.locality_specifier_type.data == LocalitySpecifierType.LOCAL_INIT
        has_copy = self.copy_region.first_block is not None
        require(
            is_initialized == has_copy, "has a `copy` region if it is local_init, and only then"
        )


@irdl_op_definition
class DeclareReductionOp(_SymbolOp):
    """How to start and combine a REDUCE variable, as `omp.declare_reduction` does."""

    name = "fir.declare_reduction"

    byref_element_type = opt_prop_def(TYPE)
    allocRegion = region_def()
    initializerRegion = region_def()
    reductionRegion = region_def()
    atomicReductionRegion = region_def()
    cleanupRegion = region_def()
    dataPtrPtrRegion = region_def()

    SYNTAX: ClassVar[str] = (
        "$sym_name `:` $type attr-dict-with-keyword (`alloc` $allocRegion^)?"
        "`init` $initializerRegion `combiner` $reductionRegion (`atomic` $atomicReductionRegion^)?"
        "(`cleanup` $cleanupRegion^)? (`data_ptr_ptr` $dataPtrPtrRegion^)?"
    )


@irdl_op_definition
class YieldOp(FIROp):
    """Ends a region of a recipe."""

    name = "fir.yield"

    values = var_operand_def()

    traits = traits_def(
        Pure(), IsTerminator(), ReturnLike(), HasParent(LocalitySpecifierOp, DeclareReductionOp)
    )
    SYNTAX: ClassVar[str] = "(`(` $values^ `:` type($values) `)`)? attr-dict"
