"""`omp-outline-kernels`: each target region becomes a kernel in the device module, and a launch.

A region also stays on the host where the program can ask for that, with `if` or a device number.
With `device=host`, and for a target region met on the device, it only runs in place.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr, i8, i32, i64
from xdsl.ir import Operation, Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from xomp.abi import layout, offload
from xomp.analysis.map_tree import read_tree
from xomp.analysis.reach import Reach, Reaches
from xomp.analysis.unit import anywhere, is_import, tell, unit_name
from xomp.dialects import llvm, omp, tgt
from xomp.dialects.diagnostics import place_of, unsupported
from xomp.dialects.omp import ClauseMapFlags
from xomp.dialects.symbols import Symbols, set_visibility, symbol_name
from xomp.rewrite import Builder, ptr
from xomp.rewrite.maps import erase_construct
from xomp.transforms.device.device_module import Closure, DeviceModule
from xomp.transforms.device.host_code import redirect_calls, refuse_host_calls
from xomp.transforms.device.initial_thread import run_as_initial_thread
from xomp.transforms.device.kernel_arguments import KernelArguments, Parameters, Receiver
from xomp.transforms.device.launch import Grid
from xomp.transforms.device.register import uses_devices
from xomp.transforms.maps.entries import Entry, emit_entries
from xomp.transforms.maps.placement import both, place, readable
from xomp.transforms.maps.strided import StridedArrays
from xomp.transforms.maps.transfers import device_number, insert_call, refresh
from xomp.transforms.stage import Device

_SETS_DEFAULT = "sets the default device"
LOWERED_EARLIER = ("depend_vars", "in_reduction_vars", "private_vars", "thread_limit")
"""Clauses that the stages before this one take from a target."""


def _targets(root: ModuleOp) -> list[omp.TargetOp]:
    """Innermost and last first, and none of a nested module's."""
    tops = (op for op in root.ops if not isinstance(op, ModuleOp) and not is_import(op))
    return [op for top in tops for op in top.walk() if isinstance(op, omp.TargetOp)][::-1]


def _kernel_name(target: omp.TargetOp) -> str:
    function: Operation = target
    while symbol_name(function) is None and (parent := function.parent_op()):
        function = parent
    line = place.line if (place := place_of(target)) else 0
    return re.sub(r"\W", "_", f"__omp_offloading_{symbol_name(function)}_l{line}", flags=re.ASCII)


def _repeat_constants(target: omp.TargetOp) -> None:
    """A region may become a function, and LLVM must still see a loop's step to vectorise it."""
    arguments = target.block_args("host_eval_vars")
    for value, argument in zip(target.host_eval_vars, arguments, strict=True):
        if isinstance(constant := value.owner, llvm.ConstantOp):
            Rewriter.insert_op(copy := constant.clone(), InsertPoint.at_start(target.entry_block))
            argument.replace_all_uses_with(copy.result)


def _argument_in_place(b: Builder, target: omp.TargetOp, value: SSAValue) -> SSAValue:
    """The variable itself, or a copy of one that is passed by copy."""
    tree = read_tree(value, target)
    if not (tree.by_copy or tree.is_pointee):
        return tree.op.var_ptr
    root = place(b, tree)
    if tree.is_pointee:
        return root.base
    copy = b.alloca(tree.op.var_type)
    b.copy(copy, readable(b, root.base, root.exists), layout.size_of(tree.op.var_type))
    return b.select(root.exists, copy, b.zero()) if root.exists else copy


def run_in_place(b: Builder, target: omp.TargetOp, reached: list[str] | None) -> None:
    """`reached` is None where there are no threads of libomp's to keep apart from."""
    arguments = [
        *(_argument_in_place(b, target, value) for value in target.has_device_addr_vars),
        *target.host_eval_vars,
        *(_argument_in_place(b, target, value) for value in target.map_vars),
    ]
    if reached is None:
        b.inline(target.region, arguments)
    else:
        run_as_initial_thread(b, target.region, arguments, _kernel_name(target), reached)


def _sets_default_device(host: Symbols) -> bool:
    return any(name.startswith("omp_set_default_device") for name in host.by_name)


def _drop_imports(host: Symbols, device: Device) -> None:
    """The host calls them where they are defined. Kernels that run there may inline plain ones."""
    reaches = Reaches(host)
    imports = filter(is_import, host.module.ops)
    for op in [op for op in imports if device != "host" or reaches.of(op) != Reach()]:
        assert isinstance(op, llvm.FuncOp)
        host.erase(op.sym_name.data)
        host.declare(op.sym_name.data, op.function_type, op.location)


class Outliner:
    def __init__(self, closure: Closure) -> None:
        self.host = closure.host
        self.device = closure.device
        self.module = DeviceModule(closure)

    @cached_property
    def default_may_be_host(self) -> bool:
        return anywhere(self.host.module, _SETS_DEFAULT, _sets_default_device(self.host))

    def lower(self, target: omp.TargetOp, copied: list[str], linked: list[str]) -> None:
        b = Builder.before(target, self.host)
        number = device_number(b, target)
        offloads = target.if_expr
        if target.device is not None or self.default_may_be_host:
            # With no device at all, the host's number is the default: that is a failed launch.
            count = b.resize(b.ask_runtime("omp_get_num_devices"), i64)
            elsewhere = b.binary("or", b.icmp("ne", number, count), b.icmp("eq", count, 0))
            offloads = both(b, offloads, elsewhere)

        def on_device() -> None:
            self.offload(b, target, number, copied, linked)

        if offloads is None:
            on_device()
        else:
            b.if_else(offloads, on_device, lambda: run_in_place(b, target, copied))

    def offload(
        self,
        b: Builder,
        target: omp.TargetOp,
        number: SSAValue,
        copied: list[str],
        linked: list[str],
    ) -> None:
        arguments = KernelArguments.of(b, target, number)
        links = {name: arguments.linked(name) for name in linked}
        entries = arguments.flattener.entries()
        name = self.kernel(target, arguments, entries, links, copied)
        b.define(offload.region_id_name(name), i8)
        refresh(b, number, arguments.roots, ClauseMapFlags.TO)
        strided = StridedArrays(b, number, arguments.flattener.groups)
        strided.open(is_kernel=True)
        grid = Grid.of(b, target)
        sizes = b.resize(grid.teams, i32), b.resize(grid.threads, i32)
        trips = None if grid.trip_count == 0 else b.const(grid.trip_count)
        listed = [*emit_entries(b, entries), *arguments.literals]
        for literal in arguments.literals:
            b.insert(literal)
        insert_call(b, tgt.LaunchOp(name, number, listed, *sizes, trips))
        strided.close()
        refresh(b, number, arguments.roots, ClauseMapFlags.FROM)

    def kernel(
        self,
        target: omp.TargetOp,
        arguments: KernelArguments,
        entries: list[Entry],
        links: dict[str, Receiver],
        copied: list[str],
    ) -> str:
        symbols = self.module.symbols
        name = "_".join(filter(None, (_kernel_name(target), unit_name(self.host.module))))
        while name in symbols:
            name += "_"
        suppliers = arguments.parameter_types(entries)
        types = [ptr, *(type for _, type in suppliers)]
        function = symbols.function(name, types, None, target.location, linkage="external")
        set_visibility(function, "protected")
        kind = target.kernel_type.data if target.kernel_type else omp.KernelType.GENERIC
        function.attributes[offload.KERNEL_ATTRIBUTE] = StringAttr(kind.value)

        b = Builder(symbols, function.body.block, target.location)
        parameters: Parameters = {literal: () for literal in arguments.literals}
        for (supplier, _), parameter in zip(suppliers, b.block.args[1:], strict=True):
            parameters[supplier] = (*parameters.get(supplier, ()), parameter)
        for variable, receive in links.items():
            b.store(receive(b, parameters), self.module.link_pointer(b, variable))
        values = [receive(b, parameters) for receive in arguments.receivers]
        region: Region = target.region.clone()
        self.module.follow_links(region)
        if self.device == "cpu":
            run_as_initial_thread(b, region, values, name, copied)
        else:
            b.inline(region, values)
        b.ret()
        return name


@dataclass(frozen=True)
class OutlineKernelsPass(ModulePass):
    name = "omp-outline-kernels"

    device: Device = "cpu"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        host = Symbols(op)
        if _sets_default_device(host):
            tell(op, _SETS_DEFAULT)
        self.outline(Closure(host, self.device), _targets(op))
        _drop_imports(host, self.device)

    def outline(self, closure: Closure, targets: list[omp.TargetOp]) -> None:
        for target in targets:
            for clause in (*LOWERED_EARLIER, "allocate_vars"):
                if target.clause(clause):
                    raise unsupported(f"'{clause.removesuffix('_vars')}' on 'omp.target'", target)
            _repeat_constants(target)
        nested = {inner for target in targets for inner in target.region.walk()}
        self.lower_in_place(closure.host, [each for each in targets if each in nested], {})
        targets = [target for target in targets if target not in nested]
        reached = {target: closure.reach(target) for target in targets}
        if self.device == "host" or not (targets or uses_devices(closure.host)):
            self.lower_in_place(closure.host, targets, reached)
            return
        for target in targets:
            refuse_host_calls(target, closure, reached[target][1])
        outliner = Outliner(closure)
        # Functions go to the device as they are now, before their own target regions are lowered.
        for copied, _ in reached.values():
            outliner.module.copy(copied)
        for target in targets:
            outliner.lower(target, *reached[target])
            erase_construct(target)
        symbols = outliner.module.symbols
        self.lower_in_place(symbols, _targets(symbols.module), {})
        if targets:
            redirect_calls(outliner.module)

    def lower_in_place(
        self,
        symbols: Symbols,
        targets: list[omp.TargetOp],
        reached: dict[omp.TargetOp, tuple[list[str], list[str]]],
    ) -> None:
        for target in targets:
            names = reached[target][0] if target in reached else None
            run_in_place(Builder.before(target, symbols), target, names)
            erase_construct(target)
