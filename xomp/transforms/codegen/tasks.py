"""Descriptors that a deferred task uses, but that were made outside it.

The task shares the data, which the program keeps alive. The descriptor is a temporary of some
caller, which may have returned by then. So its contents travel with the task, which makes its own.
"""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import replace

from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from xomp.abi import descriptor
from xomp.abi.descriptor import Field
from xomp.dialects import fir, omp
from xomp.transforms.codegen.boxes import BuiltBox, GivenBox
from xomp.transforms.codegen.converter import Converter
from xomp.transforms.codegen.values import Value


class Carried(dict[Operation, dict[SSAValue, Callable[[], Value]]]):
    """For the op whose region a task runs, how to make each box again inside that region."""


def _pack(c: Converter, old: SSAValue) -> Callable[[], Value]:
    if isinstance(built := c[old], BuiltBox):
        return lambda: replace(built, mark=c.mark(), _address=None)
    # `box<none>` may stand for any rank, and an actual argument may bring an addendum.
    is_open = fir.is_assumed_rank(old.type) or fir.is_assumed_type(old.type)
    type = descriptor.struct_type(descriptor.MAX_RANK if is_open else fir.rank_of(old.type), True)
    box, staged = GivenBox(c.get(old), old.type), c.alloca(type)
    c.store(c.zero(type), staged)
    with c.if_(is_present := c.icmp("ne", box.address, 0)):
        rank, extra = (c.resize(box.field(c, field), i64) for field in (Field.RANK, Field.EXTRA))
        addendum = c.times(
            c.binary("and", extra, descriptor.HAS_ADDENDUM), descriptor.ADDENDUM_SIZE
        )
        dims = c.times(rank, descriptor.DIM_SIZE)
        c.copy(staged, box.address, c.plus(c.plus(dims, descriptor.HEADER_SIZE), addendum))
    contents = c.load(type, staged)

    def unpack() -> Value:
        c.store(contents, own := c.alloca(type))
        return c.select(is_present, own, c.zero())

    return unpack


def pack_boxes(c: Converter, op: Operation) -> None:
    """Just before an op: if it makes tasks and does not wait for them, reads their boxes."""
    if isinstance(op, omp.TaskOp) or (isinstance(op, omp.TaskloopOp) and op.nogroup):
        body = op if isinstance(op, omp.TaskOp) else op.loop_nest
        used = dict.fromkeys(old for inner in body.region.walk() for old in inner.operands)
        boxes = (old for old in used if isinstance(old.type, fir.BaseBoxType))
        outer = (old for old in boxes if not op.is_ancestor(old.owner))
        c.notes(Carried)[body] = {old: _pack(c, old) for old in outer}


@contextmanager
def unpacked_boxes(c: Converter, op: Operation) -> Generator[None]:
    """At the start of an op's region: the boxes packed for it are its own for a while."""
    carried = c.notes(Carried).pop(op, {})
    outside = {old: c[old] for old in carried}
    c.values |= {old: unpack() for old, unpack in carried.items()}
    yield
    c.values |= outside
