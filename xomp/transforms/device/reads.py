"""Which words of a value passed by copy a kernel reads. Each one sent makes a launch slower."""

from xdsl.dialects.builtin import i8
from xdsl.dialects.llvm import GEP_USE_SSA_VAL
from xdsl.ir import SSAValue

from xomp.abi.layout import size_of
from xomp.dialects import llvm
from xomp.transforms.maps.placement import POINTER_SIZE


def words_read(address: SSAValue, offset: int = 0) -> set[int] | None:
    """The positions of the words, or `None` if the address has any use but a plain load."""
    words: set[int] = set()
    for use in address.uses:
        match use.operation:
            case llvm.LoadOp(results=[value]):
                end = offset + size_of(value.type)
                read = range(offset // POINTER_SIZE, -(-end // POINTER_SIZE))
                words.update(read if value.first_use else ())
            case llvm.GEPOp() as step if (distance := _distance(step)) is not None:
                if (further := words_read(step.result, offset + distance)) is None:
                    return None
                words |= further
            case _:
                return None
    return words


def _distance(step: llvm.GEPOp) -> int | None:
    """`fir-to-llvm` reaches the fields of a descriptor by their offsets in bytes."""
    match step.rawConstantIndices.get_values():
        case [offset] if step.elem_type == i8 and offset != GEP_USE_SSA_VAL:
            return offset
        case _:
            return None
