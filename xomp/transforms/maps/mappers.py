"""`omp-emit-mappers`: each `omp.declare_mapper` in use gets a `tgt.mapper`, `.omp_mapper.NAME`.

That pushes the entries of the mapper's own maps, for one element.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xomp.abi import layout
from xomp.analysis.call_graph import reachable
from xomp.analysis.map_tree import MapNode, read_trees
from xomp.dialects import omp, tgt
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.maps import erase_construct
from xomp.transforms.maps.entries import Flattener, emit_entries
from xomp.transforms.maps.placement import mapper_function, place_in_mapper


def _whole_element(size: int, trees: Sequence[MapNode]) -> MapNode | None:
    """The map that moves all of an element, if there is one."""
    for tree in trees:
        is_plain = not (tree.is_partial or tree.is_pointee or tree.mapper or tree.op.bounds)
        if is_plain and layout.size_of(tree.op.var_type) == size:
            return tree
    return None


@pattern
def emit_mapper(op: omp.DeclareMapperOp, b: Builder) -> None:
    """The declaration stays, for the maps that still name it."""
    name, size = mapper_function(op.sym_name.data), layout.size_of(op.type)
    if name in b.symbols:
        return
    body = op.body.clone()
    info = body.blocks[-1].last_op
    if not isinstance(info, omp.DeclareMapperInfoOp):
        raise CompileError("a mapper must end in 'omp.declare_mapper.info'", op)
    b.symbols.add(mapper := tgt.MapperOp(name, max(size, 1)))
    mapper.location = op.location
    b, (element, part) = b.at_end(mapper.body.block), mapper.body.block.args
    element.name_hint, part.name_hint = "element", "part"
    body.blocks[-1].add_op(omp.TerminatorOp.of())
    b.inline(body, [b.cast(element, body.blocks[0].args[0].type)])

    trees, flattener = read_trees(info), Flattener(b, keeps_always=True)
    flattener.add_trees(place_in_mapper(b, tree, part) for tree in trees)
    whole, entries = _whole_element(size, trees), flattener.entries()
    for entry, made in zip(entries, emit_entries(b, entries), strict=True):
        push = tgt.PushOp(
            made,
            decay=not entry.is_bookkeeping,
            inside=not (entry.parent or entry.is_pointee or entry.is_bookkeeping),
            whole=whole is not None and entry is flattener.entry_of[whole],
        )
        b.behind(made).insert(push)
    erase_construct(info, b)
    b.insert(tgt.ReturnOp())


@dataclass(frozen=True)
class EmitMappersPass(ModulePass):
    name = "omp-emit-mappers"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)

        def named_in(code: Operation) -> Iterator[Operation]:
            for node in (MapNode(each) for each in code.walk() if isinstance(each, omp.MapInfoOp)):
                for name in filter(None, (node.mapper, *node.type_mappers.values())):
                    if isinstance(mapper := symbols.by_name.get(name), omp.DeclareMapperOp):
                        yield mapper
                    elif mapper_function(name) not in symbols:
                        raise CompileError(f"there is no mapper named '{name}'", node.op)

        code = [each for each in op.ops if not isinstance(each, omp.DeclareMapperOp)]
        for mapper in reachable(code, named_in)[len(code) :]:
            apply_patterns(mapper, [emit_mapper], symbols=symbols)
