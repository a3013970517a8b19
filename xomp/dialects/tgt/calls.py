"""The ops that hand a list of entries to a device: data calls, and the launch of a kernel."""

from abc import ABC
from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import FlatSymbolRefAttrConstr, SymbolRefAttr, UnitAttr, i32, i64
from xdsl.dialects.llvm import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    var_operand_def,
    var_result_def,
)
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.lookup import lookup_symbol
from xomp.dialects.tgt.attributes import MapType
from xomp.dialects.tgt.entries import ENTRY, PTR, EntryOp, LiteralOp, TgtOp

DEVICE_MODULE = "device"
KERNEL_ATTRIBUTE = "xomp.kernel"
"""On a kernel's function: its kernel type."""
_DEVICE, _ENTRIES = "`device` `(` $device `)`", "(`entries` `(` $entries^ `)`)? attr-dict"


class DeviceOp(TgtOp, ABC):
    device = operand_def(i64)
    entries = var_operand_def(ENTRY)

    ROUTINE: ClassVar[str]
    """The function of libomptarget's that it stands for."""

    @property
    def listed(self) -> list[EntryOp | LiteralOp]:
        """The ops behind `entries`."""
        return [self._definition(value, EntryOp, LiteralOp) for value in self.entries]

    def having(self, bit: MapType) -> list[EntryOp]:
        return [op for op in self.listed if isinstance(op, EntryOp) and bit in op.type]

    def verify_(self) -> None:
        seen = set[Operation]()
        for entry in self.listed:
            if entry in seen:
                raise VerifyException("it lists an entry twice")
            if isinstance(entry, EntryOp) and entry.storage and entry.storage not in seen:
                raise VerifyException("it must list storage before the members of that")
            seen.add(entry)


class DataOp(DeviceOp, ABC):
    assembly_format = f"{_DEVICE} {_ENTRIES}"

    def __init__(self, device: SSAValue, entries: Sequence[EntryOp]) -> None:
        returned = [PTR for entry in entries if MapType.RETURN_PARAM in entry.type]
        results = [returned] if isinstance(self, DataBeginOp) else []
        super().__init__(operands=[device, entries], result_types=results)

    def verify_(self) -> None:
        super().verify_()
        if any(isinstance(entry, LiteralOp) for entry in self.listed):
            raise VerifyException("only a launch takes a 'tgt.literal'")


@irdl_op_definition
class DataBeginOp(DataOp):
    """Maps the entries, and gives the device's address for each that is `return_param`."""

    name = "tgt.data_begin"
    ROUTINE: ClassVar[str] = "__tgt_target_data_begin_mapper"

    addresses = var_result_def(PTR)

    assembly_format = f"{_DEVICE} {_ENTRIES} (`->` type($addresses)^)?"

    def verify_(self) -> None:
        super().verify_()
        if len(self.addresses) != len(self.having(MapType.RETURN_PARAM)):
            raise VerifyException("it needs one result for each entry that is 'return_param'")


@irdl_op_definition
class DataEndOp(DataOp):
    """Unmaps the entries."""

    name = "tgt.data_end"
    ROUTINE: ClassVar[str] = "__tgt_target_data_end_mapper"


@irdl_op_definition
class DataUpdateOp(DataOp):
    """Copies those of the entries that are present."""

    name = "tgt.data_update"
    ROUTINE: ClassVar[str] = "__tgt_target_data_update_mapper"


@irdl_op_definition
class LaunchOp(DeviceOp):
    """Maps the entries, runs a kernel, and unmaps them. The program stops if that fails."""

    name = "tgt.launch"
    ROUTINE: ClassVar[str] = "__tgt_target_kernel"

    kernel = prop_def(FlatSymbolRefAttrConstr)
    """A function of the module `@device`."""
    teams = operand_def(i32)
    threads = operand_def(i32)
    """Zero leaves a number to the runtime."""
    trip_count = opt_operand_def(i64)
    """Of the kernel's `distribute` loop, if the host can count it."""
    direct = opt_prop_def(UnitAttr)
    """The kernel may be called without libomptarget, if no entry has anything to do."""

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = f"""
        $kernel (`direct` $direct^)? {_DEVICE} `teams` `(` $teams `)` `threads` `(` $threads `)`
        (`trip_count` `(` $trip_count^ `)`)? {_ENTRIES}
    """

    def __init__(
        self,
        kernel: str,
        device: SSAValue,
        entries: Sequence[EntryOp | LiteralOp],
        teams: SSAValue,
        threads: SSAValue,
        trip_count: SSAValue | None = None,
    ) -> None:
        super().__init__(
            operands=[teams, threads, trip_count, device, entries],
            properties={"kernel": SymbolRefAttr(kernel)},
        )

    def set_grid(self, teams: SSAValue, threads: SSAValue) -> None:
        _, _, *others = self.operands
        self.operands = [teams, threads, *others]

    @property
    def parameter_count(self) -> int:
        """The runtime's own, one for each entry that is `target_param`, and each literal word."""
        words = sum(len(op.words) for op in self.listed if isinstance(op, LiteralOp))
        return 1 + len(self.having(MapType.TARGET_PARAM)) + words

    def verify_(self) -> None:
        super().verify_()
        kernel = lookup_symbol(self, SymbolRefAttr(DEVICE_MODULE, [self.kernel.root_reference]))
        if not isinstance(kernel, FuncOp) or KERNEL_ATTRIBUTE not in kernel.attributes:
            raise VerifyException(f"there is no kernel {self.kernel} in @{DEVICE_MODULE}")
        if (count := len(kernel.function_type.inputs)) != self.parameter_count:
            raise VerifyException(
                f"{self.kernel} has {count} parameters, but is given {self.parameter_count}"
            )
