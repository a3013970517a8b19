"""Arithmetic in a `strictfp` function: LLVM's constrained intrinsics, which it leaves in place."""

import re

from xdsl.dialects.builtin import BFloat16Type, StringAttr
from xdsl.ir import Operation

from xomp.backend.llvm_instructions import Scope
from xomp.backend.llvm_properties import integers
from xomp.dialects import llvm

_FLAGS = 'metadata !"fpexcept.strict"'
_MODE = 'metadata !"round.dynamic"'
_ROUNDED = """fadd fsub fmul fdiv frem fptrunc sitofp uitofp fma fmuladd sqrt pow powi ldexp sin cos
    tan asin acos atan atan2 sinh cosh tanh exp exp2 log log2 log10 rint nearbyint lrint llrint"""
_EXACT = "fpext fptosi fptoui fcmp maxnum minnum ceil floor round roundeven trunc lround llround"
_ENDINGS = {
    **dict.fromkeys(_ROUNDED.split(), (_MODE, _FLAGS)),
    **dict.fromkeys(_EXACT.split(), (_FLAGS,)),
}
_STEM = re.compile(r"llvm\.(?:intr\.)?(\w+)(?:\.v?\d*[fi]\d+)*")
_CONSTANT_PREDICATES = ("_false", "_true", "false", "true")
_CALLS = ("llvm.call", "llvm.inline_asm")


def _stem(op: Operation) -> str:
    intrinsic = op.properties.get("intrin")
    if isinstance(intrinsic, StringAttr):
        name = intrinsic.data
    else:
        # The instruction `trunc` is for integers, and the intrinsic for reals.
        name = "" if op.name == "llvm.trunc" else op.name
    return match[1] if (match := _STEM.fullmatch(name)) else ""


def strict_form(scope: Scope, op: Operation, plain: str) -> str:
    """The instruction for an op whose usual one is `plain`."""
    stem = _stem(op)
    # LLVM has no strict code for bfloat16.
    types = (*op.operand_types, *op.result_types)
    if stem not in _ENDINGS or any(isinstance(type, BFloat16Type) for type in types):
        return f"{plain} strictfp" if op.name.startswith(_CALLS) else plain
    arguments = [scope.all(op.operands)]
    if stem == "fcmp":
        predicate = list(llvm.FCmpPredicateFlag)[integers(op.properties["predicate"])[0]].value
        if predicate in _CONSTANT_PREDICATES:
            return plain
        arguments.append(f'metadata !"{predicate}"')
    listed = ", ".join((*arguments, *_ENDINGS[stem]))
    return f"call {scope.result(op)} @llvm.experimental.constrained.{stem}({listed}) strictfp"
