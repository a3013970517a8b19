"""Which symbols an op needs: those that it names, and the descriptions of the types it boxes."""

from collections.abc import Callable, Iterable, Iterator

from xdsl.dialects.builtin import ArrayAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation
from xdsl.utils.hints import isa

from xomp.abi.names import type_description_name
from xomp.dialects import fir
from xomp.transforms.symbols import Symbols

_BOXING = frozenset({"fir.embox", "fir.rebox", "fir.rebox_assumed_rank", "fir.pack_array"})


def _described_types(op: Operation) -> Iterable[Attribute]:
    if op.name in _BOXING:
        return op.operands[0].type, op.results[0].type
    if isinstance(op, fir.TypeDescOp):
        return (op.in_type,)
    if isinstance(op, fir.SelectTypeOp):
        return [tag.type for tag in op.case_tags if isinstance(tag, fir.TypeGuardAttr)]
    return ()


def _needed_by(op: Operation) -> Iterator[str]:
    for value in op.properties.values():
        for item in value.data if isa(value, ArrayAttr) else (value,):
            if isinstance(item, SymbolRefAttr):
                yield item.root_reference.data
    for type in _described_types(op):
        if isinstance(record := fir.scalar_type(type), fir.RecordType):
            yield type_description_name(record.type_name)


def closure(
    roots: Iterable[Operation],
    symbols: Symbols,
    walk: Callable[[Operation], Iterable[Operation]] = Operation.walk,
) -> set[Operation]:
    """The roots, and the symbols that they need directly or through others."""
    pending = list(roots)
    found = set(pending)
    while pending:
        for op in walk(pending.pop()):
            for name in _needed_by(op):
                if name in symbols and (symbol := symbols[name]) not in found:
                    found.add(symbol)
                    pending.append(symbol)
    return found
