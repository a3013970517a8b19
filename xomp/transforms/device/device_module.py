"""The nested module of device code: the closure of what the target regions refer to."""

from functools import cache, cached_property

from xdsl.dialects.builtin import ModuleOp, StringAttr, i32
from xdsl.ir import Block, Operation, Region, SSAValue

from xomp.abi import offload
from xomp.abi.calls import HOST_ONLY
from xomp.abi.names import (
    POINTED_TO,
    STATIC_VARIABLE,
    TYPE_DESCRIPTION,
    link_name,
    procedure_name,
    saving_procedure,
    scope_inside,
)
from xomp.analysis.call_graph import CallGraph
from xomp.analysis.modules import device_module_of, shares_memory
from xomp.analysis.structure import descendants
from xomp.analysis.unit import procedures_that, unit_name
from xomp.dialects import llvm, omp
from xomp.dialects.symbols import Symbols, set_visibility, symbol_name
from xomp.rewrite import Builder, ptr
from xomp.transforms.device.pointer_calls import called_signatures, pointed_to, signature_of
from xomp.transforms.stage import Device

DECLARE_TARGET = "omp.declare_target"


QUERIES = {
    "omp_is_initial_device": None,
    "omp_get_device_num": offload.DEVICE_NUMBER_FIELD,
}
"""What libomp would answer for the host: zero, or a field of the device's environment."""


def pointer_name(name: str) -> str:
    """The device's pointer to a linked global, or to the host's version of a procedure."""
    return f"{name}_link"


def device_ops(code: Operation) -> list[Operation]:
    """An op and those in it, without the calls that only the host makes."""
    return [op for op in (code, *descendants(code)) if HOST_ONLY not in op.attributes]


class Closure:
    """Follows references among the host's symbols, as device code would."""

    def __init__(self, host: Symbols, device: Device = "cpu") -> None:
        self.host, self.device = host, device
        self.unified = shares_memory(host.module)
        self.graph = CallGraph(host, device_ops)
        self._is_host_procedure = cache(self._stays_on_host)
        self._callees = cache(self._callees_in)

    @cached_property
    def callable(self) -> dict[str, llvm.FuncOp]:
        """The procedures that device code may be given the host's pointer to.

        A thunk is not among them: it finds the variables of its host in the host's memory.
        """
        elsewhere = map(
            self.host.by_name.get, sorted(procedures_that(self.host.module, POINTED_TO))
        )
        return {
            name: function
            for function in (*pointed_to(self.graph), *elsewhere)
            if isinstance(function, llvm.FuncOp)
            if ".thunk." not in (name := function.sym_name.data)
            if self.device == "cpu" or (function.body.blocks and self.capture_clause(name))
        }

    def _callees_in(self, code: Operation) -> list[str]:
        """What the calls through pointers in some code may lead to."""
        if not (signatures := called_signatures(code)):
            return []
        return [name for name, each in self.callable.items() if signature_of(each) in signatures]

    def capture_clause(self, name: str) -> str | None:
        declared = self.host[name].attributes.get(DECLARE_TARGET)
        clause = declared.capture_clause if isinstance(declared, omp.DeclareTargetAttr) else None
        return clause.data if isinstance(clause, omp.DeclareTargetCaptureClauseAttr) else None

    def is_linked(self, name: str) -> bool:
        """Whether device code reaches this global through a pointer, which each launch sets.

        The pointer leads to the mapped copy, or else to the host's variable. That is `declare
        target link`, and also what becomes of a host variable that lacks `declare target`.
        """
        variable = self.host[name]
        if not isinstance(variable, llvm.GlobalOp):
            return False
        is_defined = variable.value is not None or bool(variable.body.blocks)
        if TYPE_DESCRIPTION.fullmatch(name) or self._is_common(name):
            return True
        if variable.constant:
            return not is_defined and self.device == "cpu"
        if clause := self.capture_clause(name):
            return clause == omp.DeclareTargetCaptureClause.LINK or self.unified or not is_defined
        if is_defined and (procedure := saving_procedure(name)):
            return self._is_host_procedure(procedure)
        return bool(STATIC_VARIABLE.fullmatch(name)) or not is_defined

    def _is_common(self, name: str) -> bool:
        """Each unit that has such a block offers the device a copy, and the runtime takes one."""
        variable = self.host[name]
        is_common = (
            isinstance(variable, llvm.GlobalOp) and variable.linkage.linkage.data == "common"
        )
        return is_common and bool(unit_name(self.host.module))

    def _is_resident(self, name: str) -> bool:
        if not (clause := self.capture_clause(name)):
            return False
        if self._is_common(name):
            return clause != omp.DeclareTargetCaptureClause.LINK and not self.unified
        return not self.is_linked(name)

    def _stays_on_host(self, procedure: str) -> bool:
        """Otherwise the device has its own copy of the procedure's saved variables."""
        name = link_name(procedure)
        if name not in self.host:
            return False
        if any(isinstance(op, omp.MapClause) for op in self.host[name].walk()):
            return True
        inside = procedure_name("", scope_inside(procedure))
        has_internal = any(each.startswith(inside) for each in self.host.by_name)
        return has_internal and not self.capture_clause(name)

    def resident_variables(self) -> list[str]:
        """The globals that are on the device from start to end."""
        return [
            name
            for name, op in self.host.by_name.items()
            if isinstance(op, llvm.GlobalOp) and not op.constant and self._is_resident(name)
        ]

    def reach(self, code: Operation) -> tuple[list[str], list[str]]:
        """The symbols that an op needs copied to the device, and those that it needs linked."""
        copied: dict[str, None] = {}
        linked: dict[str, None] = {}
        pending: list[tuple[str, bool]] = []

        def visit(op: Operation) -> None:
            linked.update(dict.fromkeys(self._callees(op)))
            # An initialiser needs a constant address, so what it names is copied.
            named = (
                each
                for each in self.graph.named_in(op)
                if not isinstance(each, omp.DeclareMapperOp)
            )
            names = (*(symbol_name(each) or "" for each in named), *self._callees(op))
            pending.extend((name, not isinstance(op, llvm.GlobalOp)) for name in reversed(names))

        visit(code)
        while pending:
            name, from_code = pending.pop()
            if name not in self.host:
                continue
            if from_code and self.is_linked(name):
                linked[name] = None
            elif name not in copied:
                copied[name] = None
                visit(self.host[name])
        return list(copied), list(linked)


class DeviceModule:
    def __init__(self, closure: Closure) -> None:
        self.closure = closure
        host = closure.host
        module = device_module_of(host.module)
        if module is None:
            attributes = {offload.DEVICE_ATTRIBUTE: StringAttr(closure.device)}
            module = ModuleOp([], attributes, StringAttr(offload.DEVICE_MODULE))
            module.location = host.module.location
            host.module.body.block.add_op(module)
        self.symbols = Symbols(module)
        self.resident = closure.resident_variables()
        for name in self.resident:
            self.copy([name, *closure.reach(host[name])[0]])

    def copy(self, names: list[str]) -> None:
        for name in names:
            if name in self.symbols:
                continue
            op = self.closure.host[name].clone()
            self.symbols.add(op)
            if isinstance(op, llvm.FuncOp) and name.removesuffix("_") in QUERIES:
                self._answer(op, QUERIES[name.removesuffix("_")])
            if isinstance(op, llvm.FuncOp | llvm.GlobalOp):
                self._set_linkage(op)
            if not isinstance(op, llvm.GlobalOp):
                self.follow_links(op)

    def _set_linkage(self, op: llvm.FuncOp | llvm.GlobalOp) -> None:
        """Only what the runtime looks up is exported, and no host symbol can take its place."""
        if symbol_name(op) in self.resident:
            op.linkage = llvm.LinkageAttr("external")
            set_visibility(op, "protected")
        elif op.body.blocks or "value" in op.properties:
            op.linkage = llvm.LinkageAttr("internal")
            set_visibility(op, "default")
        op.properties.pop("comdat", None)

    def _answer(self, function: llvm.FuncOp, field: int | None) -> None:
        if function.body.blocks:
            return
        function.body.add_block(Block(arg_types=function.function_type.inputs))
        b = Builder(self.symbols, function.body.block, function.location)
        answer = 0 if field is None else b.load(i32, b.gep(i32, self._environment(b), field))
        b.ret(b.resize(answer, function.function_type.output))

    def _environment(self, b: Builder) -> SSAValue:
        if offload.DEVICE_ENVIRONMENT not in self.symbols:
            type = offload.DEVICE_ENVIRONMENT_TYPE
            variable = b.define(offload.DEVICE_ENVIRONMENT, type, linkage="external")
            set_visibility(variable, "protected")
        return b.address_of(offload.DEVICE_ENVIRONMENT)

    def link_pointer(self, b: Builder, name: str) -> SSAValue:
        pointer = pointer_name(name)
        if pointer not in self.symbols:
            b.define(pointer, ptr)
        return b.address_of(pointer)

    def follow_links(self, code: Operation | Region) -> None:
        for call in [op for op in code.walk() if HOST_ONLY in op.attributes]:
            for result in call.results:
                result.replace_all_uses_with(Builder.before(call, self.symbols).undef(result.type))
            call.detach()
            call.erase()
        for op in [op for op in code.walk() if isinstance(op, llvm.AddressOfOp)]:
            name = op.global_name.root_reference.data
            if name in self.closure.host and self.closure.is_linked(name):
                b = Builder.before(op, self.symbols)
                op.result.replace_all_uses_with(b.load(ptr, self.link_pointer(b, name)))
                op.detach()
                op.erase()
