"""Flang tells a default mapper, and its scope, only by its name. It also invents such mappers,
which move a type one field at a time, and which `omp-deepen-maps` makes needless."""

from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.ir import Operation

from xomp.abi.names import DEFAULT_MAPPER, default_mapper_applies
from xomp.analysis.map_tree import DEFAULT_MAPPERS, SHALLOW
from xomp.dialects import fir, omp
from xomp.dialects.symbols import symbol_name
from xomp.rewrite import Builder, pattern
from xomp.rewrite.maps import editing


def _is_invented(mapper: Operation | None) -> bool:
    """Its maps, unlike a user's, are implicit."""
    if not (
        isinstance(mapper, omp.DeclareMapperOp) and mapper.sym_name.data.endswith(DEFAULT_MAPPER)
    ):
        return False
    maps = (op for op in mapper.body.ops if isinstance(op, omp.MapInfoOp))
    return all(omp.ClauseMapFlags.IMPLICIT in op.map_type.data for op in maps)


def _procedure_of(op: Operation) -> str:
    while (parent := op.parent_op()) is not None and not isinstance(parent, ModuleOp):
        op = parent
    name = op.attributes.get("fir.internal_name")
    return getattr(name, "data", None) or symbol_name(op) or ""


@pattern
def unname_invented_mappers(construct: omp.MapClause, b: Builder) -> None:
    """A shallow directive goes without the user's default mappers too."""
    for node in (node for tree in editing(construct, b) for node in tree.walk()):
        name = node.mapper or ""
        is_unwanted = SHALLOW in construct.attributes and name.endswith(DEFAULT_MAPPER)
        if is_unwanted or _is_invented(b.symbols.by_name.get(name)):
            node.op.mapper_id = None


@pattern
def note_default_mappers(construct: omp.MapClause, b: Builder) -> None:
    names = sorted((name for name in b.symbols.by_name if name.endswith(DEFAULT_MAPPER)), key=len)
    visible = ArrayAttr(
        mapper.sym_name
        for name in names
        if isinstance(mapper := b.symbols[name], omp.DeclareMapperOp) and not _is_invented(mapper)
        if isinstance(mapper.type, fir.RecordType)
        if default_mapper_applies(name, mapper.type.type_name, _procedure_of(construct))
    )
    if visible.data and construct.attributes.get(DEFAULT_MAPPERS) != visible:
        construct.attributes[DEFAULT_MAPPERS] = visible
        b.changed(construct)


PATTERNS = (unname_invented_mappers, note_default_mappers)


def erase_invented(module: ModuleOp) -> None:
    """Once no map names them."""
    for mapper in list(filter(_is_invented, module.ops)):
        module.body.block.erase_op(mapper)
