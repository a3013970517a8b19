"""Which symbols an op needs: those that it names, and the descriptions of the types it boxes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation
from xdsl.utils.hints import isa

from xomp.abi.names import type_description_name
from xomp.dialects import fir, omp
from xomp.dialects.symbols import Symbols

_BOXING = frozenset({"fir.embox", "fir.rebox", "fir.rebox_assumed_rank", "fir.pack_array"})


def _described_types(op: Operation) -> Iterable[Attribute]:
    if op.name in _BOXING:
        return op.operands[0].type, op.results[0].type
    if isinstance(op, fir.TypeDescOp):
        return (op.in_type,)
    if isinstance(op, fir.SelectTypeOp):
        return [tag.type for tag in op.case_tags if isinstance(tag, fir.TypeGuardAttr)]
    return ()


def _extends(info: Operation | None, ancestor: Attribute, symbols: Symbols) -> bool:
    seen: set[Operation] = set()
    while isinstance(info, fir.TypeInfoOp) and info not in seen:
        if info.type == ancestor:
            return True
        seen.add(info)
        info = symbols.by_name.get(getattr(info.parent_type, "type_name", ""))
    return False


def extensions(declared: Attribute, symbols: Symbols) -> Iterator[fir.RecordType]:
    """The types that a polymorphic object may have, its declared type included."""
    for info in symbols.module.ops:
        if not isinstance(info, fir.TypeInfoOp) or not isinstance(info.type, fir.RecordType):
            continue
        if not info.abstract and _extends(info, declared, symbols):
            yield info.type


def implementations(call: fir.DispatchOp, symbols: Symbols) -> Iterator[tuple[fir.RecordType, str]]:
    """Each type that the object of a type-bound call may have, with the procedure that it calls."""
    for type in extensions(fir.scalar_type(call.object.type), symbols):
        for entry in (op for op in symbols[type.type_name].walk() if isinstance(op, fir.DTEntryOp)):
            procedure = entry.proc.root_reference.data
            if entry.method == call.method and procedure in symbols:
                yield type, procedure


def _needed_by(op: Operation, symbols: Symbols) -> Iterator[str]:
    if isinstance(op, fir.DispatchOp):
        for type, procedure in implementations(op, symbols):
            yield from (type_description_name(type.type_name), procedure)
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
            for name in _needed_by(op, symbols):
                if name in symbols and (symbol := symbols[name]) not in found:
                    found.add(symbol)
                    pending.append(symbol)
    return found


@dataclass
class DeviceCode:
    """The target regions and all that they need, found when it is first asked for."""

    found: set[Operation] | None = None

    def holds(self, op: Operation | None, symbols: Symbols) -> bool:
        if self.found is None:
            roots = (
                each
                for each in symbols.module.walk()
                if isinstance(each, omp.TargetOp) or "omp.declare_target" in each.attributes
            )
            self.found = closure(roots, symbols)
        return op is not None and (op in self.found or self.holds(op.parent_op(), symbols))
