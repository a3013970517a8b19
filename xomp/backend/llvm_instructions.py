"""The instruction for each op of the `llvm` dialect, as a table of small functions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from xdsl.dialects.builtin import FixedBitwidthType
from xdsl.ir import Operation, SSAValue

from xomp.backend import llvm_properties as table
from xomp.backend.llvm_constants import gep_arguments
from xomp.backend.llvm_metadata import ATTACHMENTS
from xomp.backend.llvm_properties import integers, keywords, parameter_attributes, symbol
from xomp.backend.llvm_types import Types, Untranslatable, global_name, quoted
from xomp.dialects import llvm


@dataclass
class Scope:
    """How the text of one function refers to things."""

    type: Types
    names: dict[SSAValue, str] = field(default_factory=dict[SSAValue, str])
    labels: dict[Operation, list[str]] = field(default_factory=dict[Operation, list[str]])
    """Where each successor of a terminator starts."""
    is_strict: bool = False

    def name(self, value: SSAValue) -> str:
        if (name := self.names.get(value)) is None:
            raise Untranslatable("a use of a value from outside its function")
        return name

    def typed(self, value: SSAValue) -> str:
        return f"{self.type(value.type)} {self.name(value)}"

    def all(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(map(self.typed, values))

    def result(self, op: Operation) -> str:
        return self.type(op.results[0].type) if op.results else "void"


Translate = Callable[[Scope, Operation], str]

INSTRUCTIONS: dict[str, tuple[Translate, frozenset[str]]] = {}
"""For each op: its translation, and the properties that this takes care of."""


def _translates(names: str, *properties: str) -> Callable[[Translate], Translate]:
    def register(translate: Translate) -> Translate:
        known = frozenset((*properties, *table.FLAGS, *ATTACHMENTS))
        INSTRUCTIONS.update({f"llvm.{name}": (translate, known) for name in names.split()})
        return translate

    return register


def _opcode(op: Operation) -> str:
    return op.name.removeprefix("llvm.") + keywords(op, table.FLAGS)


def _property(op: Operation, name: str) -> Any:
    return op.properties[name]


def _integer(op: Operation, name: str) -> int:
    return integers(op.properties[name])[0] if name in op.properties else 0


# Values


@_translates("add sub mul sdiv udiv srem urem shl lshr ashr and or xor fadd fsub fmul fdiv frem")
def binary(scope: Scope, op: Operation) -> str:
    left, right = op.operands
    return f"{_opcode(op)} {scope.typed(left)}, {scope.name(right)}"


@_translates("fneg freeze select insertelement extractelement unreachable")
def plain(scope: Scope, op: Operation) -> str:
    return f"{_opcode(op)} {scope.all(op.operands)}".rstrip()


@_translates("trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp")
@_translates("ptrtoint inttoptr bitcast addrspacecast")
def cast(scope: Scope, op: Operation) -> str:
    return f"{_opcode(op)} {scope.all(op.operands)} to {scope.result(op)}"


_PREDICATES = {
    "llvm.icmp": dict(enumerate(llvm.ICmpPredicateFlag)),
    "llvm.fcmp": dict(enumerate(llvm.FCmpPredicateFlag)),
}


@_translates("icmp fcmp", "predicate")
def compare(scope: Scope, op: Operation) -> str:
    if (predicate := _PREDICATES[op.name].get(number := _integer(op, "predicate"))) is None:
        raise Untranslatable(f"the predicate {number}")
    left, right = op.operands
    return f"{_opcode(op)} {predicate.value.lstrip('_')} {scope.typed(left)}, {scope.name(right)}"


@_translates("insertvalue extractvalue", "position")
def member(scope: Scope, op: Operation) -> str:
    position = ", ".join(map(str, integers(op.properties["position"])))
    return f"{_opcode(op)} {scope.all(op.operands)}, {position}"


@_translates("shufflevector", "mask")
def shuffle(scope: Scope, op: Operation) -> str:
    lanes = [f"i32 {lane if lane >= 0 else 'poison'}" for lane in integers(op.properties["mask"])]
    return f"{plain(scope, op)}, <{len(lanes)} x i32> <{', '.join(lanes)}>"


# Memory


def _aligned(op: Operation) -> str:
    alignment = keywords(op, table.ALIGNMENT)
    return f",{alignment}" if alignment else ""


@_translates("alloca", "elem_type", "alignment")
def alloca(scope: Scope, op: Operation) -> str:
    space = scope.result(op).removeprefix("ptr")
    element = scope.type(op.properties["elem_type"])
    return f"alloca {element}, {scope.all(op.operands)}{_aligned(op)}{space and ','}{space}"


@_translates("getelementptr", "elem_type", "rawConstantIndices")
def address(scope: Scope, op: Operation) -> str:
    return f"{_opcode(op)} {gep_arguments(op, [*map(scope.typed, op.operands)], scope.type)}"


@_translates("load store", "alignment", *table.ORDERING)
def access(scope: Scope, op: Operation) -> str:
    opcode, alignment = _opcode(op), _aligned(op)
    if ordering := keywords(op, table.ORDERING):
        # An atomic access must state its alignment, which by default is its size.
        type = (op.results or op.operands)[0].type
        size = type.size if isinstance(type, FixedBitwidthType) else 8
        alignment = alignment or f", align {1 << (size - 1).bit_length()}"
        opcode = f"{op.name.removeprefix('llvm.')} atomic{keywords(op, table.FLAGS)}"
    loaded = f"{scope.result(op)}, " if op.results else ""
    return f"{opcode} {loaded}{scope.all(op.operands)}{ordering}{alignment}"


@_translates("atomicrmw cmpxchg fence", "bin_op", "alignment", *table.ORDERING)
def atomic(scope: Scope, op: Operation) -> str:
    opcode = _opcode(op)
    if "bin_op" in op.properties:
        opcode += f" {llvm.AtomicBinOp(_integer(op, 'bin_op')).name.lstrip('_')}"
    start = f"{opcode} {scope.all(op.operands)}".rstrip()
    return f"{start}{keywords(op, table.ORDERING)}{_aligned(op)}"


# Calls

_CALL = ("arg_attrs", "res_attrs", "op_bundle_sizes")


def _call(
    scope: Scope, op: Operation, callee: str, arguments: Sequence[SSAValue], *more: str
) -> str:
    if "op_bundle_sizes" in op.properties and integers(op.properties["op_bundle_sizes"]):
        raise Untranslatable("an operand bundle")
    listed = [
        f"{scope.type(value.type)}{parameter_attributes(op, 'arg_attrs', index, scope.type)}"
        f" {scope.name(value)}"
        for index, value in enumerate(arguments)
    ]
    signature = op.properties.get("var_callee_type")
    returned = scope.result(op) if signature is None else scope.type(signature)
    # LLVM allows fast-math flags only where the result is a floating-point number.
    is_float = scope.result(op).rstrip(">").endswith(("half", "float", "double", "fp80", "fp128"))
    return (
        f"{keywords(op, table.TAIL_CALL)} call{keywords(op, table.FLAGS) if is_float else ''}"
        f"{keywords(op, table.CONVENTION)}{parameter_attributes(op, 'res_attrs', 0, scope.type)}"
        f" {returned} {callee}({', '.join((*listed, *more))})"
        f"{keywords(op, table.FUNCTION_ATTRIBUTES)}"
    ).lstrip()


@_translates(
    "call", "callee", "var_callee_type", *_CALL, "CConv", "TailCallKind", *table.FUNCTION_ATTRIBUTES
)
def call(scope: Scope, op: Operation) -> str:
    if "callee" in op.properties:
        return _call(scope, op, symbol(op.properties["callee"]), op.operands)
    if not op.operands:
        raise Untranslatable("a call without a callee")
    return _call(scope, op, scope.name(op.operands[0]), op.operands[1:])


@_translates("call_intrinsic", "intrin", *_CALL)
def call_intrinsic(scope: Scope, op: Operation) -> str:
    """LLVM's parser declares an intrinsic by itself, and adds the types to its name."""
    return _call(scope, op, global_name(_property(op, "intrin").data), op.operands)


_LAST_ARGUMENTS = ("isVolatile", "is_zero_poison", "is_int_min_poison", "bit")
"""Properties that LLVM takes as a constant argument."""
_INTRINSIC_OPS = " ".join(name[5:] for name in llvm.OPS if name.startswith("llvm.intr."))


@_translates(_INTRINSIC_OPS, "alignment", *_LAST_ARGUMENTS, *_CALL)
def intrinsic_op(scope: Scope, op: Operation) -> str:
    given = (_property(op, name) for name in _LAST_ARGUMENTS if name in op.properties)
    flags = [f"{scope.type(value.type)} {value.value.data}" for value in given]
    text = _call(scope, op, global_name(op.name.replace(".intr.", ".")), op.operands, *flags)
    # The alignment of a masked access is an attribute of its pointer.
    return text.replace(", ptr ", f", ptr{keywords(op, table.ALIGNMENT)} ", 1)


@_translates("inline_asm", "asm_string", "constraints", "tail_call_kind", *table.INLINE_ASSEMBLY)
def inline_assembly(scope: Scope, op: Operation) -> str:
    strings = ", ".join(quoted(_property(op, name).data) for name in ("asm_string", "constraints"))
    return _call(scope, op, f"asm{keywords(op, table.INLINE_ASSEMBLY)} {strings}", op.operands)


# Terminators


@_translates("return")
def leave(scope: Scope, op: Operation) -> str:
    return f"ret {scope.all(op.operands) or 'void'}"


@_translates("br cond_br")
def branch(scope: Scope, op: Operation) -> str:
    condition = [scope.typed(op.operands[0])] if op.name == "llvm.cond_br" else []
    return f"br {', '.join((*condition, *(f'label %{label}' for label in scope.labels[op])))}"


@_translates("switch", "case_values", "case_operand_segments")
def switch(scope: Scope, op: Operation) -> str:
    assert isinstance(op, llvm.SwitchOp)
    default, *labels = scope.labels[op]
    cases = (
        f"{scope.type(op.value.type)} {value}, label %{label}"
        for (value, _), label in zip(op.cases(), labels, strict=True)
    )
    return f"switch {scope.typed(op.value)}, label %{default} [{' '.join(cases)}]"
