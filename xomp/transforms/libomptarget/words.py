"""The words that describe one entry to libomptarget, in an array or from a mapper."""

from xdsl.ir import SSAValue

from xomp.abi import offload
from xomp.abi.map_types import PART_SHIFT
from xomp.dialects import tgt
from xomp.dialects.tgt import MapType
from xomp.rewrite import Builder, Operand, pattern


def type_word(b: Builder, entry: tgt.EntryOp, bits: Operand, active: SSAValue | None) -> Operand:
    """The map type at run time, given the bits that do not depend on this entry's data."""
    dropped = MapType.IMPLICIT | (MapType.ALWAYS if entry.by_runs else MapType.NONE)
    if entry.has_gaps and entry.type & (MapType.FROM | dropped):
        # The gaps come back too, so they must have been sent. And such ranges can interleave:
        # that must be an error, where the runtime would map an implicit one only in part.
        sent = MapType.TO if MapType.FROM in entry.type else MapType.NONE
        strided = b.binary("and", b.binary("or", bits, int(sent)), ~int(dropped))
        bits = b.select(entry.has_gaps, strided, bits)
    if entry.part:
        bits = b.binary("or", bits, b.binary("shl", entry.part, PART_SHIFT))
    if active:
        # A literal maps nothing.
        bits = b.select(active, bits, int(MapType.LITERAL | (entry.type & MapType.TARGET_PARAM)))
    return bits


def name_word(b: Builder, entry: tgt.EntryOp | tgt.LiteralOp) -> str | None:
    """The symbol of an entry's label."""
    name = entry.var_name
    return name and b.symbols.string(offload.map_name(name.data, entry), b.location)


@pattern
def erase_unused_entry(op: tgt.EntryOp | tgt.LiteralOp, b: Builder) -> None:
    if op.parent is not None and op.result.first_use is None:
        erase_with_entries(op, b)


def erase_with_entries(op: tgt.TgtOp, b: Builder, *results: SSAValue) -> None:
    entries = [value.owner for value in op.operands if isinstance(value.type, tgt.EntryType)]
    b.replace(op, *results) if results else b.erase(op)
    for entry in reversed(entries):
        erase_unused_entry.rewrite(entry, b)
