"""Run-time code that finds out whether a launch's map entries would move or change anything.

An entry is *idle* if mapping and unmapping it would leave both memories as they are. A *survey*
visits every entry, and the components that mappers push, and notes whether all of them are idle.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import LocationAttr, i1, i32, i64
from xdsl.ir import SSAValue

from xomp.abi import offload
from xomp.abi.map_types import MAX_MEMBER_OF, MEMBER_OF_SHIFT, MapType
from xomp.dialects import llvm
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, Operand, ptr, struct
from xomp.transforms.offload.entries import MOTION
from xomp.transforms.offload.placement import POINTER_SIZE

_STATE = struct(i32, i1)
"""The device, and whether every entry so far is idle."""
_LARGEST_SCALAR = 16
_NO_ACTION = MapType.TARGET_PARAM | MapType.IMPLICIT
_IDLE_WHEN_PRESENT = MOTION | _NO_ACTION | MapType.PRESENT | MAX_MEMBER_OF << MEMBER_OF_SHIFT


def has_any(b: Builder, type: SSAValue, bits: int) -> SSAValue:
    return b.icmp("ne", b.binary("and", type, int(bits)), 0)


class Survey:
    def __init__(self, symbols: Symbols, location: LocationAttr) -> None:
        self._symbols, self._location = symbols, location
        self._visit, b = self._function("visit", llvm.LLVMFunctionType([ptr, ptr, i64, i64], ptr))
        self._state = b.define("xomp.survey", _STATE)
        b.ret(self._emit_visit(b, *b.block.args))

    def _function(self, role: str, signature: llvm.LLVMFunctionType) -> tuple[llvm.FuncOp, Builder]:
        inputs, output = signature.inputs.data, signature.output
        function = self._symbols.function(f"xomp.survey.{role}", inputs, output, self._location)
        return function, Builder(self._symbols, function.body.block, self._location)

    def handle(self, b: Builder) -> SSAValue:
        """What a mapper is given in place of libomptarget's handle."""
        return b.address_of(self._state)

    def _verdict(self, b: Builder) -> SSAValue:
        return b.gep(_STATE, self.handle(b), 0, 1)

    def begin(self, b: Builder, device: SSAValue) -> None:
        b.store(b.aggregate(_STATE, [device, 1]), self.handle(b))

    def is_all_idle(self, b: Builder) -> SSAValue:
        return b.load(i1, self._verdict(b))

    def visit(self, b: Builder, *entry: Operand) -> SSAValue:
        """Takes an entry's base, begin, size and type. Gives the base as the kernel receives it."""
        return b.call_function(self._visit, *entry).results[0]

    def stand_in(self, name: str) -> llvm.FuncOp:
        """A function for mappers to call in place of this one of libomptarget's."""
        signature = offload.SIGNATURES[name]
        function, b = self._function(name.removeprefix("__tgt_"), signature)
        handle, *entry = arguments = b.block.args

        def survey() -> Sequence[SSAValue]:
            if not entry:
                # Positions matter only to `MEMBER_OF`, and any parent will do.
                return [b.const(1)]
            self.visit(b, *entry[:-1])
            return []

        is_survey = b.icmp("eq", handle, self.handle(b))
        b.ret(*b.if_else(is_survey, survey, lambda: b.call_runtime(name, *arguments).results))
        return function

    def _emit_visit(self, b: Builder, *entry: SSAValue) -> SSAValue:
        base, begin, size, type = entry

        def look() -> Sequence[SSAValue]:
            is_idle, translated = b.if_else(
                has_any(b, type, MapType.ATTACH),
                lambda: [self._is_attached(b, base, begin, size), base],
                lambda: self._find_range(b, *entry),
            )
            b.store(is_idle, self._verdict(b))
            return [translated]

        is_mapped = b.negated(has_any(b, type, MapType.LITERAL))
        return b.if_else(b.all(self.is_all_idle(b), is_mapped), look, lambda: [base])[0]

    def _on_device(self, b: Builder, address: SSAValue) -> SSAValue:
        return b.ask_runtime("omp_get_mapped_ptr", address, b.load(i32, self.handle(b)))

    def _find_range(self, b: Builder, *entry: SSAValue) -> Sequence[SSAValue]:
        """Whether a range of bytes is idle, and its translated base."""
        base, begin, size, type = entry
        found = self._on_device(b, begin)

        def present() -> Sequence[SSAValue]:
            last = b.sub(size, 1)
            # An implicit map may be present in part. For any other, libomptarget reports that.
            (fits,) = b.if_else(
                b.binary("or", has_any(b, type, MapType.IMPLICIT), b.icmp("sle", last, 0)),
                lambda: [b.const(1, i1)],
                lambda: [
                    b.icmp("eq", self._on_device(b, b.offset(begin, last)), b.offset(found, last))
                ],
            )
            is_plain = b.negated(has_any(b, type, ~int(_IDLE_WHEN_PRESENT)))
            return [b.all(fits, is_plain), _translate(b, base, begin, found)]

        def absent() -> Sequence[SSAValue]:
            # A scalar that goes in and comes back, as a reduction's does, need not be copied.
            moves = b.binary("and", type, ~int(_NO_ACTION))
            is_scalar = b.icmp("ult", b.sub(size, 1), _LARGEST_SCALAR)
            return [b.all(b.icmp("eq", moves, int(MOTION)), is_scalar), base]

        return b.if_else(b.icmp("ne", found, 0), present, absent)

    def _is_attached(
        self, b: Builder, pointer: SSAValue, data: SSAValue, size: SSAValue
    ) -> SSAValue:
        """Whether the device's copy of a pointer or descriptor is already what it would become."""
        copy = self._on_device(b, pointer)

        def is_up_to_date() -> Sequence[SSAValue]:
            found = self._on_device(b, data)
            aim = _translate(b, b.load(ptr, pointer), data, found)
            rests = (b.offset(address, POINTER_SIZE) for address in (copy, pointer))
            difference = b.ask_runtime("memcmp", *rests, b.sub(size, POINTER_SIZE))
            is_aimed = b.all(b.icmp("ne", found, 0), b.icmp("eq", b.load(ptr, copy), aim))
            return [b.all(is_aimed, b.icmp("eq", difference, 0))]

        # With no copy there is nothing to attach, unless the pointer is in a scalar left in place.
        is_descriptor = b.icmp("sgt", size, _LARGEST_SCALAR)
        return b.if_else(b.icmp("ne", copy, 0), is_up_to_date, lambda: [is_descriptor])[0]


def _translate(b: Builder, address: SSAValue, on_host: SSAValue, on_device: SSAValue) -> SSAValue:
    """The device's counterpart of an address, given that of another in the same variable."""
    distance = b.sub(b.convert("ptrtoint", address, i64), b.convert("ptrtoint", on_host, i64))
    return b.offset(on_device, distance)
