"""Symbol look-up in constant time, for verifiers. xDSL's scans the module on every call."""

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr
from xdsl.ir import Operation
from xdsl.traits import SymbolOpInterface, SymbolTable


def _name_of(op: Operation) -> str | None:
    symbol = op.get_trait(SymbolOpInterface)
    name = None if symbol is None else symbol.get_sym_attr_name(op)
    return None if name is None else name.data


def _find_in(table: Operation, name: str) -> Operation | None:
    """The index is kept on the table's block, and rebuilt whenever it proves out of date."""
    block = table.regions[0].block
    index: dict[str | None, Operation] = vars(block).setdefault("symbol_index", {})
    found = index.get(name)
    if found is None or found.parent is not block or _name_of(found) != name:
        index.clear()
        index.update((_name_of(op), op) for op in reversed(block.ops))
    return index.get(name)


def lookup_symbol(op: Operation, name: str | StringAttr | SymbolRefAttr) -> Operation | None:
    """What `SymbolTable.lookup_symbol` gives."""
    reference = name if isinstance(name, SymbolRefAttr) else SymbolRefAttr(name)
    found: Operation | None = op
    for part in (reference.root_reference, *reference.nested_references):
        while found is not None and not found.has_trait(SymbolTable):
            found = found.parent_op()
        if found is None:
            return None
        found = _find_in(found, part.data)
    return found
