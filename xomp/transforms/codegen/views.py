"""The values of `memref` types: an address, with a size and a stride for each dimension."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import SSAValue

from xomp.abi.layout import is_memref, llvm_type, static_strides
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Operand, ptr
from xomp.transforms.codegen.converter import Converter
from xomp.transforms.codegen.emitter import Emitter
from xomp.transforms.codegen.values import Deferred, Value, emit

_SIZES, _STRIDES = 1, 2


@dataclass(eq=False)
class View(Deferred):
    """`address` is that of the first element. None stands for what did not come with it."""

    type: MemRefType
    address: Value
    sizes: Sequence[Operand | None]
    strides: Sequence[Operand | None]

    def emit(self, e: Emitter) -> SSAValue:
        address = emit(e, self.address, ptr)
        if (type := llvm_type(self.type)) == ptr:
            return address
        whole = e.with_field(e.zero(type), address, 0)
        for field, numbers in ((_SIZES, self.sizes), (_STRIDES, self.strides)):
            for axis, number in enumerate(known(e, numbers)):
                whole = e.with_field(whole, e.const(number), field, axis)
        return whole


def known(e: Emitter, numbers: Sequence[Operand | None]) -> list[Operand]:
    if None in numbers:
        raise unsupported("a run-time size of a memref that came as an address", e.location)
    return [number for number in numbers if number is not None]


def view_of_address(address: Value, type: MemRefType) -> View:
    sizes = [size if size >= 0 else None for size in type.get_shape()]
    return View(type, address, sizes, static_strides(type))


def view_of(c: Converter, old: SSAValue) -> View:
    if isinstance(value := c[old], View):
        return value
    assert is_memref(old.type)
    view = view_of_address(value, old.type)
    if llvm_type(old.type) == ptr:
        return view
    whole = c.get(old)
    sizes, strides = (
        [c.extract(whole, field, axis) if n is None else n for axis, n in enumerate(numbers)]
        for field, numbers in ((_SIZES, view.sizes), (_STRIDES, view.strides))
    )
    return View(old.type, c.extract(whole, 0), sizes, strides)


def data_address(c: Converter, old: SSAValue) -> SSAValue:
    return emit(c, view_of(c, old).address, ptr)
