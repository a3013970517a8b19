"""Calls to native functions.

`ctypes` passes integers, pointers, floats and doubles. The C convention has more than it can
express: vectors, `long double` pairs, structures split over registers. For those, LLVM compiles
a small adapter that takes every argument from a buffer, and so decides as the backend does.
"""

import ctypes
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerType, VectorType
from xdsl.dialects.llvm import LLVMArrayType, LLVMPointerType, LLVMStructType, LLVMVoidType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.utils.hints import isa

from xomp.dialects import llvm
from xomp.interpreter.translate.values import shape_of

_C_TYPES: dict[str, Any] = {
    "?": ctypes.c_bool,
    "b": ctypes.c_int8,
    "h": ctypes.c_int16,
    "i": ctypes.c_int32,
    "q": ctypes.c_int64,
    "f": ctypes.c_float,
    "d": ctypes.c_double,
}
_FLOAT_NAMES = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
}


def prototype_of(inputs: Sequence[Attribute], output: Attribute | None) -> Any:
    """The `ctypes` function type, or None if there is none."""
    results = [] if output is None or isinstance(output, LLVMVoidType) else [output]
    types: list[Any] = [_C_TYPES.get(shape_of(type).format) for type in (*results, *inputs)]
    if None in types:
        return None
    return ctypes.CFUNCTYPE(*types) if results else ctypes.CFUNCTYPE(None, *types)


def by_value_types(*ops: Operation | None) -> dict[int, Attribute]:
    """The pointer arguments of a call or function that stand for a copy, with its type."""
    return {
        index: attributes.data["llvm.byval"]
        for op in ops
        if op is not None
        and isa(listed := op.properties.get("arg_attrs"), ArrayAttr[DictionaryAttr])
        for index, attributes in enumerate(listed)
        if "llvm.byval" in attributes.data
    }


def native_function(
    address: int, call: Operation, arguments: Sequence[SSAValue], callee: Operation | None = None
) -> Callable[..., Any]:
    """The function at `address`, with the types that one call gives it."""
    inputs = [argument.type for argument in arguments]
    output = call.results[0].type if call.results else None
    return typed_function(address, inputs, output, by_value_types(call, callee))


def typed_function(
    address: int,
    inputs: Sequence[Attribute],
    output: Attribute | None,
    by_value: dict[int, Attribute] | None = None,
) -> Callable[..., Any]:
    if not by_value and (prototype := prototype_of(inputs, output)) is not None:
        return prototype(address)
    shapes = [shape_of(type) for type in inputs]
    *offsets, result_offset = accumulate((shape.size for shape in shapes), initial=0)
    adapter = _compile(_adapter_text(inputs, offsets, output, result_offset, by_value or {}))[0]
    result = shape_of(output) if output is not None else None

    def function(*arguments: Any) -> Any:
        buffer = ctypes.create_string_buffer(result_offset + (result.size if result else 0) + 1)
        for shape, offset, argument in zip(shapes, offsets, arguments, strict=True):
            buffer[offset : offset + shape.size] = shape.pack(argument)  # pyright: ignore[reportCallIssue, reportArgumentType]
        adapter(address, buffer)
        return result.get(buffer.raw, result_offset)[0] if result else None

    return function


def _adapter_text(
    inputs: Sequence[Attribute],
    offsets: Sequence[int],
    output: Attribute | None,
    result_offset: int,
    by_value: dict[int, Attribute],
) -> str:
    lines = ["define void @adapter(ptr %callee, ptr %buffer) {"]
    arguments: list[str] = []
    for index, (type, offset) in enumerate(zip(inputs, offsets, strict=True)):
        lines.append(f"%p{index} = getelementptr i8, ptr %buffer, i64 {offset}")
        lines.append(f"%a{index} = load {_spell(type)}, ptr %p{index}, align 1")
        passing = f"byval({_spell(by_value[index])})" if index in by_value else ""
        arguments.append(f"{_spell(type)} {passing} %a{index}")
    # Calling as if to a variadic function sets one more register, and harms no other.
    call = f"(...) %callee({', '.join(arguments)})"
    if output is None:
        lines.append(f"call void {call}")
    else:
        lines.append(f"%result = call {_spell(output)} {call}")
        lines.append(f"%slot = getelementptr i8, ptr %buffer, i64 {result_offset}")
        lines.append(f"store {_spell(output)} %result, ptr %slot, align 1")
    return "\n".join((*lines, "ret void", "}"))


def _spell(type: Attribute) -> str:
    match type:
        case IntegerType():
            return f"i{shape_of(type).bits}"
        case LLVMPointerType():
            return "ptr"
        case LLVMArrayType():
            return f"[{type.size.data} x {_spell(type.type)}]"
        case LLVMStructType():
            fields = f"{{{', '.join(map(_spell, type.types))}}}"
            return f"<{fields}>" if llvm.is_packed(type) else fields
        case _ if isa(type, VectorType):
            return f"<{type.element_count()} x {_spell(type.element_type)}>"
        case _:
            return _FLOAT_NAMES[type.name]


@cache
def _compile(text: str) -> tuple[Callable[[int, Any], None], object]:
    """The adapter, and the engine that owns its code."""
    from llvmlite import binding

    llvmlite: Any = binding
    llvmlite.initialize_native_target()
    llvmlite.initialize_native_asmprinter()
    target = llvmlite.Target.from_default_triple().create_target_machine(opt=0)
    engine = llvmlite.create_mcjit_compiler(llvmlite.parse_assembly(text), target)
    prototype = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)
    return prototype(engine.get_function_address("adapter")), engine
