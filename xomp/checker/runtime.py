"""The accesses that native code makes. It runs unwatched, so they are deduced from its arguments.

A function of flang-rt reads the elements of each descriptor that it is given, unless `_RULES`
says otherwise. Nothing is known of other libraries: they may have written whatever they can see.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from xdsl.dialects.llvm import LLVMPointerType
from xdsl.ir import Operation

from xomp.abi.descriptor import type_code
from xomp.checker.descriptors import Descriptor
from xomp.checker.shadow import STALE, UNDEFINED, Taint
from xomp.dialects import fir
from xomp.interpreter.memory import read_bytes

if TYPE_CHECKING:
    from xomp.checker.accesses import CheckingGuard


class Effect(Enum):
    NONE = auto()
    READ = auto()
    WRITE = auto()
    COPY = auto()
    """Its elements go to the first argument, one for one."""
    SHUFFLE = auto()
    """Some of its elements go to the first argument."""


NONE, READ, WRITE, COPY, SHUFFLE = Effect


class Buffer(NamedTuple):
    """An argument that is a plain address."""

    effect: Effect
    size: int = 0
    size_argument: int | None = None

    def size_in(self, arguments: Sequence[int]) -> int:
        return self.size if self.size_argument is None else arguments[self.size_argument]


def _text(effect: Effect, size_argument: int) -> Buffer:
    return Buffer(effect, size_argument=size_argument)


_RULES: dict[str, Sequence[Effect | Buffer]] = {
    r"Assign.*|Copy(In|Out)Assign|ShallowCopy.*|\w+AllocateSource": (WRITE, COPY),
    r"Reshape|Transpose|Spread|Pack|Cshift.*|Eoshift.*": (WRITE, SHUFFLE),
    r"Unpack": (WRITE, SHUFFLE, READ, SHUFFLE),
    r"Transfer.*": (WRITE, SHUFFLE, NONE),
    r"Push.*": (NONE, SHUFFLE),
    r"Initialize|RandomNumber|RandomSeed(Get|Size)|Matmul\w*Direct.*": (WRITE,),
    r"ioBeginInternalArray\w+Output": (WRITE,),
    r"ioInput(Descriptor|DerivedType)": (NONE, WRITE),
    r"ioBeginInternal(List|Formatted)Output": (_text(WRITE, 1),),
    r"ioBeginInternal(List|Formatted)Input|LenTrim1": (_text(READ, 1),),
    r"ioOutputAscii": (NONE, _text(READ, 2)),
    r"ioInput(Ascii|Integer)|ioGetIoMsg": (NONE, _text(WRITE, 2)),
    r"ioInputLogical": (NONE, Buffer(WRITE, 1)),
    r"ioInputReal32": (NONE, Buffer(WRITE, 4)),
    r"ioInput(Real64|Complex32)": (NONE, Buffer(WRITE, 8)),
    r"ioInputComplex64": (NONE, Buffer(WRITE, 16)),
    r"CharacterCompareScalar1": (_text(READ, 2), _text(READ, 3)),
    r"(Index|Scan|Verify)1": (_text(READ, 1), NONE, _text(READ, 3)),
    r"Get(Command|EnvVariable|Cwd).*|DateAndTime|ExecuteCommandLine|Etime": (WRITE,) * 6,
    # These look only at the descriptors.
    r"(Allocatable|Pointer|Destroy|Size|Lbound|Ubound|Shape|IsContiguous|Ragged).*|MoveAlloc|Finalize"
    r"|ClassIs|SameTypeAs|ExtendsTypeOf|IsAssumedSize|InitializeClone|CopyAndUpdateDescriptor"
    r"|InitArrayConstructorVector|(Value|Descriptor)At|Pop.*": (NONE,) * 8,
}
_MASKED = re.compile(
    r"(Sum|Product|M(ax|in)(val|loc)|Findloc|IAll|IAny|IParity|Cpp(Sum|Product)).*"
)
_LOGICAL_CODES = frozenset(type_code(fir.LogicalType(kind)) for kind in (1, 2, 4, 8))


class RuntimeCalls:
    def __init__(self, guard: CheckingGuard) -> None:
        self._guard = guard
        self._memory = guard.memory

    def watch(self, name: str, call: Operation, function: Any) -> Callable[..., Any]:
        operands = call.operands[not name :]
        pointers = [i for i, v in enumerate(operands) if isinstance(v.type, LLVMPointerType)]
        is_runtime, name = name.startswith("_FortranA"), name.removeprefix("_FortranA")
        rule = next((rule for key, rule in _RULES.items() if re.fullmatch(key, name)), ())
        effects = {i: rule[i] if i < len(rule) else READ for i in pointers} if is_runtime else {}
        is_masked = _MASKED.fullmatch(name) is not None

        def watched(*arguments: Any) -> Any:
            given = {i: d for i in pointers if (d := Descriptor.at(self._memory, arguments[i]))}
            taint = self._before(arguments, given, effects, is_masked)
            result = function(*arguments)
            for index in pointers:
                self._after(arguments, index, given.get(index), effects.get(index), taint)
            return result

        return watched if pointers else function

    def _before(
        self,
        arguments: Sequence[Any],
        given: dict[int, Descriptor],
        effects: dict[int, Effect | Buffer],
        is_masked: bool,
    ) -> Taint | None:
        """Checks what the call will read, and gives the undefined bytes that it will copy."""
        guard, taint = self._guard, None
        for index, effect in effects.items():
            if isinstance(effect, Buffer):
                if (size := effect.size_in(arguments)) > 0:
                    check = guard.read if effect.effect is READ else self._check_writable
                    check(arguments[index], size, index)
                continue
            if (data := given.get(index)) is None:
                continue
            guard.read(data.address, data.size, index)
            if effect is READ:
                self._read(data, index, _mask_for(data, index, given) if is_masked else None)
            elif effect is WRITE:
                for address, size in data.runs():
                    self._check_writable(address, size, index)
            elif effect is not NONE:
                carried = self._carry(data, index)
                # Nothing says where each element goes, so only a wholly undefined source counts.
                taint = (
                    carried if effect is COPY or (carried and 0 not in carried.undefined) else None
                )
                for component in data.allocated_components(self._memory):
                    self._carry(component, index)
        return taint

    def _check_writable(self, address: int, size: int, index: int) -> None:
        self._guard.states(address, size, "write", index, self._guard.side)

    def _read(self, data: Descriptor, index: int, mask: Descriptor | None) -> None:
        guard = self._guard
        if mask is not None:
            for (address, size), flag in zip(data.runs(False), mask.runs(False), strict=True):
                if not guard.is_addressable(*flag) or any(read_bytes(*flag)):
                    guard.read(address, size, index)
            return
        for address, size in data.runs():
            (guard.read_record if data.is_derived else guard.read)(address, size, index)

    def _carry(self, data: Descriptor, index: int) -> Taint | None:
        parts = [(self._guard.carry(address, size, index), size) for address, size in data.runs()]
        if not any(taint for taint, _ in parts):
            return None
        whole = [taint or Taint.clean(size) for taint, size in parts]
        return Taint(b"".join(t.undefined for t in whole), b"".join(t.origins for t in whole))

    def _after(
        self,
        arguments: Sequence[Any],
        index: int,
        before: Descriptor | None,
        effect: Effect | Buffer | None,
        taint: Taint | None,
    ) -> None:
        guard, address = self._guard, arguments[index]
        if isinstance(effect, Buffer):
            if effect.effect is WRITE and (size := effect.size_in(arguments)) > 0:
                guard.write(address, size, operand=index)
            return
        data = Descriptor.at(self._memory, address)
        if data is None:
            return self._trust(address)
        if data != before:
            guard.write(address, data.size, operand=index)
        if effect is None:
            self._trust(data.base)
        elif effect is WRITE:
            self._write(data, index, taint)
            for component in data.allocated_components(self._memory):
                self._write(component, index, None)

    def _write(self, data: Descriptor, index: int, taint: Taint | None) -> None:
        taint, offset = taint and taint.fitted(data.elements * data.element_size), 0
        for address, size in data.runs():
            self._guard.write(address, size, taint and taint.part(offset, size), index)
            offset += size

    def _trust(self, address: int) -> None:
        """Assumes that the rest of an object now has the value that it should."""
        guard = self._guard
        extent = guard.object_at(address)
        if extent and address in extent and guard.shadow.get(address, 1)[0] & (UNDEFINED | STALE):
            guard.shadow.change(address, extent.stop - address, clear=UNDEFINED | STALE)


def _mask_for(data: Descriptor, index: int, given: dict[int, Descriptor]) -> Descriptor | None:
    later = (other for position, other in given.items() if position > index)
    return next(
        (d for d in later if d.type_code in _LOGICAL_CODES and d.elements == data.elements), None
    )
