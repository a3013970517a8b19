"""Module-level declarations that clauses name: how to privatize, reduce, map and lock."""

from typing import ClassVar

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import TypeAttribute
from xdsl.irdl import irdl_op_definition, opt_prop_def, prop_def, region_def, traits_def
from xdsl.traits import HasParent, IsolatedFromAbove, IsTerminator, SymbolOpInterface

from xomp.dialects.omp import attributes as attrs
from xomp.dialects.omp import control_clauses as control
from xomp.dialects.omp import data_clauses as data
from xomp.dialects.omp.base import OpenMPOp


class Declaration(OpenMPOp):
    """A symbol, whose regions are inlined where a clause names it."""

    sym_name = prop_def(StringAttr)
    traits = traits_def(SymbolOpInterface(), IsolatedFromAbove())


@irdl_op_definition
class PrivateClauseOp(Declaration):
    """How to make a private copy of a `type`: allocate it, then `init`, `copy` and `dealloc`.

    `init` and `copy` take the original and the copy, and yield the copy. `dealloc` takes the copy.
    """

    name = "omp.private"
    type = prop_def(TypeAttribute)
    data_sharing_type = prop_def(attrs.DataSharingClauseTypeAttr)
    init_region = region_def()
    copy_region = region_def()
    dealloc_region = region_def()
    FORMAT: ClassVar[str] = (
        r" \{type = $data_sharing_type\} $symbol(sym_name) : $type"
        "[ init $init_region][ copy $copy_region][ dealloc $dealloc_region]$attributes"
    )


@irdl_op_definition
class DeclareReductionOp(Declaration):
    """How to make a neutral element of a `type`, and how to combine two values of it."""

    name = "omp.declare_reduction"
    type = prop_def(TypeAttribute)
    byref_element_type = opt_prop_def(TypeAttribute)
    allocRegion = region_def()
    initializerRegion = region_def()
    reductionRegion = region_def()
    atomicReductionRegion = region_def()
    cleanupRegion = region_def()
    dataPtrPtrRegion = region_def()
    FORMAT: ClassVar[str] = (
        " $symbol(sym_name) : $type$keyword_attributes[ alloc $allocRegion]"
        " init $initializerRegion combiner $reductionRegion[ atomic $atomicReductionRegion]"
        "[ cleanup $cleanupRegion][ data_ptr_ptr $dataPtrPtrRegion]"
    )


@irdl_op_definition
class DeclareMapperOp(Declaration):
    """How to map a `type`. The body takes the address of one element, and lists its maps."""

    name = "omp.declare_mapper"
    type = prop_def(TypeAttribute)
    body = region_def("single_block")
    FORMAT: ClassVar[str] = " $symbol(sym_name) : $type $body$attributes"


@irdl_op_definition
class DeclareMapperInfoOp(data.MapClause):
    """Ends a mapper, with the maps that it makes."""

    name = "omp.declare_mapper.info"
    traits = traits_def(IsTerminator(), HasParent(DeclareMapperOp))


@irdl_op_definition
class CriticalDeclareOp(control.HintClause, Declaration):
    """The lock of a named critical section."""

    name = "omp.critical.declare"
    FORMAT: ClassVar[str] = " $symbol(sym_name)$clauses$attributes"
