"""Sends each call of a procedure with `declare variant` to the variant that its context selects."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeGuard

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr, UnitAttr, i1, i32, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from xomp.abi.calls import HOST_ONLY
from xomp.abi.names import MAIN_PROGRAM, procedure_name
from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import CompileError
from xomp.frontend.repairs.marks import take_mark
from xomp.frontend.selectors import HOST, Context, Device, constructs_of, ranked
from xomp.frontend.variant_table import Variant
from xomp.rewrite import apply_patterns, pattern

_MARKER = re.compile(procedure_name(r"xomp_dispatch(\d+)"))
_NOT_THE_USERS = ("_Fortran", "llvm.")
_LOGICAL = fir.LogicalType(4)


class Dispatch(NamedTuple):
    mode: str = ""
    """`dispatch`, `nocontext` or `novariants`."""
    on_device: Sequence[str] = ()
    """The positions or keywords of the arguments that are device pointers already."""


def choose_variants(module: ModuleOp) -> None:
    variants = [Variant.decoded(each) for each in take_mark(module, "variants") or ()]
    modes = [each.split() for each in take_mark(module, "dispatches") or ()]
    device, arch = take_mark(module, "device") or ("", "")
    requirements = take_mark(module, "requirements") or ()
    dispatches: dict[Operation | None, Dispatch] = {}

    @pattern
    def take_marker(op: fir.CallOp, rewriter: PatternRewriter) -> None:
        if marker := _MARKER.fullmatch(_callee(op)):
            mode, *on_device = modes[int(marker[1])]
            dispatches[_call_before(op)] = Dispatch(mode, on_device)
            rewriter.erase(op)

    @pattern
    def redirect(op: fir.CallOp, rewriter: PatternRewriter) -> None:
        dispatch = dispatches.get(op, Dispatch())
        candidates = [each for each in variants if each.base == _callee(op)]
        if not candidates or dispatch.mode == "novariants":
            return
        caller = _function_around(op)
        host = caller.attributes.get("fir.host_symbol")
        names = [caller.sym_name.data, *([host.string_value()] if _is_symbol(host) else [])]
        candidates = [each for each in candidates if each.within in ("", *names)]
        assumed = (constructs_of(each.selector) for each in variants if each.variant == names[0])
        around = [*next(assumed, ()), *reversed(list(_constructs_around(op)))]
        around += ["dispatch"] * (dispatch.mode == "dispatch")

        def choices(constructs: list[str], device: Device) -> list[Variant]:
            context = Context(constructs, device, requirements)
            best = [candidates[n] for n in ranked([c.selector for c in candidates], context)]
            last = next((n for n, each in enumerate(best) if not each.condition), len(best))
            return best[: last + 1]

        on_host = on_device = choices(around, HOST)
        if "target" in around or names[0] != MAIN_PROGRAM:
            inside = around if "target" in around else ["target", *around]
            on_device = choices(inside, Device(device, arch or None))
        if on_host or on_device:
            block = Block()
            users = (use.operation for result in op.results for use in result.uses)
            save = next((each for each in users if isinstance(each, fir.SaveResultOp)), None)
            results = _Site(op, save, functions, module, dispatch).choose(block, on_host, on_device)
            code = [block.detach_op(each) for each in list(block.ops)]
            if save:
                rewriter.replace(save, code, ())
                rewriter.erase(op)
            else:
                rewriter.replace(op, code, results)

    if modes:
        apply_patterns(module, [take_marker])
    if variants:
        functions = {op.sym_name.data: op for op in module.ops if isinstance(op, func.FuncOp)}
        apply_patterns(module, [redirect])


def _is_symbol(attribute: Attribute | None) -> TypeGuard[SymbolRefAttr]:
    return isinstance(attribute, SymbolRefAttr)


def _callee(op: Operation) -> str:
    return op.callee.root_reference.data if isinstance(op, fir.CallOp) and op.callee else ""


def _call_before(marker: Operation) -> Operation | None:
    op = marker
    while op := op.prev_op:
        calls = (each for each in op.walk(reverse=True) if isinstance(each, fir.CallOp))
        if call := next((c for c in calls if not _callee(c).startswith(_NOT_THE_USERS)), None):
            return call
    return None


def _function_around(op: Operation) -> func.FuncOp:
    parent = op.parent_op()
    if parent is None:
        raise CompileError("a procedure with variants cannot be called here", op)
    return parent if isinstance(parent, func.FuncOp) else _function_around(parent)


def _constructs_around(op: Operation) -> Iterator[str]:
    """Innermost first, as the source has them: Flang spells `loop` with other constructs."""
    is_generic_loop = False
    parent: Operation | None = op
    while parent := parent.parent_op():
        is_composite = "omp.composite" in parent.attributes
        if isinstance(parent, omp.LoopNestOp):
            is_generic_loop = "xomp.keeps_index" in parent.attributes
            yield from ["loop"] * is_generic_loop
        elif is_generic_loop and (isinstance(parent, omp.LoopWrapper) or is_composite):
            continue
        elif isinstance(parent, omp.DistributeOp) and is_composite:
            is_parallel = isinstance(parent.region.block.first_op, omp.WsloopOp)
            yield from ["parallel"] * is_parallel + ["distribute"]
        elif isinstance(parent, omp.WsloopOp):
            yield "scope" if "xomp.scope" in parent.attributes else "do"
        elif isinstance(parent, omp.ParallelOp) and is_composite:
            continue
        elif isinstance(parent, omp.OpenMPOp) and not isinstance(parent, omp.SectionOp):
            yield parent.name.removeprefix("omp.")


def _add(block: Block, op: Operation) -> Sequence[SSAValue]:
    block.add_op(op)
    return op.results


def _convert(block: Block, value: SSAValue, type: Attribute) -> SSAValue:
    if value.type == type:
        return value
    return _add(block, fir.ConvertOp.create(operands=[value], result_types=[type]))[0]


_Branch = Callable[[Block], Sequence[SSAValue]]


class _Site(NamedTuple):
    """Writes the code that stands for one call."""

    op: fir.CallOp
    save: fir.SaveResultOp | None
    """Where a result in memory goes. Each call needs its own, and then gives no value."""
    functions: dict[str, func.FuncOp]
    module: ModuleOp
    dispatch: Dispatch

    def choose(
        self, block: Block, on_host: list[Variant], on_device: list[Variant]
    ) -> Sequence[SSAValue]:
        if on_host == on_device:
            return self._first(block, on_host)
        (is_host,) = self._call(block, "omp_is_initial_device", [], [_LOGICAL])

        def for_host(body: Block) -> Sequence[SSAValue]:
            results = self._first(body, on_host)
            for call in (op for op in body.walk() if isinstance(op, fir.CallOp)):
                call.attributes[HOST_ONLY] = UnitAttr()
            return results

        return self._if(block, is_host, for_host, lambda body: self._first(body, on_device))

    def _first(self, block: Block, variants: list[Variant]) -> Sequence[SSAValue]:
        """Calls the first variant whose condition holds, or else the base."""
        if not variants:
            return self._saved(block, _add(block, self.op.clone()))
        variant, *rest = variants
        if not variant.condition:
            return self._call_variant(block, variant)
        (holds,) = self._call(block, variant.condition, [], [_LOGICAL])
        return self._if(
            block, holds, lambda b: self._call_variant(b, variant), lambda b: self._first(b, rest)
        )

    def _if(self, block: Block, condition: SSAValue, *branches: _Branch) -> Sequence[SSAValue]:
        bodies = [Block() for _ in branches]
        for body, branch in zip(bodies, branches, strict=True):
            body.add_op(fir.ResultOp.create(operands=branch(body)))
        choice = fir.IfOp.create(
            operands=[_convert(block, condition, i1)],
            result_types=() if self.save else self.op.result_types,
            regions=[Region(body) for body in bodies],
        )
        return _add(block, choice)

    def _call_variant(self, block: Block, variant: Variant) -> Sequence[SSAValue]:
        arguments = list(self.op.arguments)
        if _takes_host(self.functions[variant.base]):
            arguments.pop()
        for position, name in variant.device_pointers:
            if not {str(position), name} & set(self.dispatch.on_device):
                arguments[position] = self._device_pointer(block, arguments[position])
        results = self._call(block, variant.variant, arguments, self.op.result_types)
        return self._saved(block, results)

    def _saved(self, block: Block, results: Sequence[SSAValue]) -> Sequence[SSAValue]:
        if not self.save:
            return results
        return _add(block, self.save.clone({self.save.value: results[0]}))

    def _device_pointer(self, block: Block, pointer: SSAValue) -> SSAValue:
        """A `c_ptr` with VALUE is passed as the address in it, and any other by reference."""
        word = fir.ReferenceType(i64)
        is_value, address = pointer.type == word, _convert(block, pointer, word)
        if not is_value:
            (held,) = _add(block, fir.LoadOp.create(operands=[address], result_types=[i64]))
            address = _convert(block, held, word)
        (device,) = self._call(block, "omp_get_default_device", [], [i32])
        (mapped,) = self._call(block, "omp_get_mapped_ptr", [address, device], [word])
        if is_value:
            return _convert(block, mapped, word)
        temporary = fir.AllocaOp.build(
            operands=[[], []], result_types=[word], properties={"in_type": i64}
        )
        block.add_op(temporary)
        block.add_op(
            fir.StoreOp.create(operands=[_convert(block, mapped, i64), temporary.results[0]])
        )
        return _convert(block, temporary.results[0], pointer.type)

    def _call(
        self, block: Block, name: str, arguments: list[SSAValue], results: Sequence[Attribute]
    ) -> Sequence[SSAValue]:
        if name not in self.functions:
            inputs = [each.type for each in arguments]
            self.functions[name] = func.FuncOp.external(name, inputs, results)
            self.functions[name].location = self.op.location
            self.module.body.block.add_op(self.functions[name])
        function = self.functions[name]
        inputs, outputs = function.function_type.inputs.data, function.function_type.outputs.data
        if _takes_host(function):
            arguments = [*arguments, self._host_variables(inputs[-1])]
        if (len(inputs), len(outputs)) != (len(arguments), len(results)):
            raise CompileError("this procedure and its variant differ in interface", self.op)
        call = fir.CallOp.build(
            operands=[[_convert(block, *pair) for pair in zip(arguments, inputs, strict=True)]],
            result_types=[outputs],
            properties={"callee": SymbolRefAttr(name), "fastmath": self.op.fastmath},
        )
        if flags := function.attributes.get("fir.proc_attrs", self.op.procedure_attrs):
            call.properties["procedure_attrs"] = flags
        return _add(block, call)

    def _host_variables(self, type: Attribute) -> SSAValue:
        """What Flang passes to each internal procedure of the caller, or of the caller's host."""
        entry = _function_around(self.op).body.blocks[0]
        values = (
            *self.op.arguments[-1:],
            *entry.args,
            *(r for op in entry.ops for r in op.results),
        )
        if (value := next((each for each in values if each.type == type), None)) is None:
            raise CompileError("this call cannot reach its variant, which is internal", self.op)
        return value


def _takes_host(function: func.FuncOp) -> bool:
    return any("fir.host_assoc" in each.data for each in function.arg_attrs or ())
