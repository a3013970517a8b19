"""Functions, calls and returns, by the conventions of `xomp.abi.calls`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from xdsl.dialects import func
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    IntegerType,
    SymbolRefAttr,
    UnitAttr,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue

from xomp.abi.calls import HOST_ONLY, Convention, Passing, Way
from xomp.abi.layout import BOXCHAR, llvm_type, size_of, storage_type
from xomp.abi.names import link_name
from xomp.analysis.addresses import Link, origin
from xomp.dialects import fir, llvm
from xomp.dialects.diagnostics import CompileError
from xomp.rewrite import ptr
from xomp.transforms.codegen.boxes import LoadedBox, stored_form
from xomp.transforms.codegen.converter import Converter, Results, rule, rule_for
from xomp.transforms.codegen.emitter import llvm_facts
from xomp.transforms.codegen.prune import function_linkage
from xomp.transforms.codegen.scalars import fast_math
from xomp.transforms.codegen.values import Address, Loaded, Value, compose, emit, member, write

_TWO_REGISTERS = IntegerType(128)
_NO_RESULT = Passing(Way.DIRECT, ())


@dataclass
class Procedure:
    """How the function that is being converted returns."""

    result: Passing = _NO_RESULT
    output: Attribute = ptr
    result_address: SSAValue | None = None
    result_variable: Operation | None = None
    """The `fir.alloca` that the caller's memory stands in for."""


class IndirectCalls(list[tuple[Operation, Convention]]):
    """The calls of procedure values, which `closures.py` may have to extend."""


def _is_bind_c(op: Operation) -> bool:
    flags = op.attributes.get("fir.proc_attrs") or op.properties.get("procedure_attrs")
    return isinstance(flags, fir.FortranProcedureFlagsAttr) and "bind_c" in flags.data


_convention = lru_cache(maxsize=1024)(Convention)


def convention_of(function: func.FuncOp) -> Convention:
    type = function.function_type
    return _convention(type.inputs.data, type.outputs.data, _is_bind_c(function))


def abi_properties(
    parameters: Sequence[Mapping[str, Attribute]], result: Mapping[str, Attribute]
) -> dict[str, Attribute]:
    lists = {"arg_attrs": parameters, "res_attrs": [result]}
    return {name: ArrayAttr(map(DictionaryAttr, of)) for name, of in lists.items() if any(of)}


# Values in pieces


def _split(c: Converter, value: Value, type: Attribute, passing: Passing) -> list[SSAValue]:
    if storage_type(type) == llvm.struct_type(passing.types):
        return [emit(c, member(c, value, i), piece) for i, piece in enumerate(passing.types)]
    write(c, value, type, scratch := c.alloca(_TWO_REGISTERS))
    return [c.load(piece, c.gep(i64, scratch, i)) for i, piece in enumerate(passing.types)]


def _join(c: Converter, pieces: Sequence[SSAValue], type: Attribute) -> Value:
    if storage_type(type) == llvm.struct_type([piece.type for piece in pieces]):
        return compose(c, storage_type(type), *pieces)
    scratch = c.alloca(_TWO_REGISTERS)
    for index, piece in enumerate(pieces):
        c.store(piece, c.gep(i64, scratch, index))
    return c.load(storage_type(type), scratch)


def _loaded(c: Converter, address: SSAValue, type: Attribute) -> Loaded:
    return (LoadedBox if isinstance(type, fir.BaseBoxType) else Loaded)(address, type, c.mark())


# Definitions


def declare(op: func.FuncOp) -> llvm.FuncOp:
    """The function without its body. What is stated as `llvm.*` of it and its arguments is kept."""
    convention = convention_of(op)
    attributes = [dict(of) for of in convention.parameter_attributes]
    index = int(convention.result.way is Way.MEMORY)
    for passing, stated in zip(convention.arguments, op.arg_attrs or (), strict=False):
        if passing.way in (Way.DIRECT, Way.WITH_LENGTH):
            attributes[index] |= {k: v for k, v in stated.data.items() if k.startswith("llvm.")}
        index += len(passing.types)
    linkage = llvm.LinkageAttr("external" if op.is_declaration else function_linkage(op))
    function = llvm.FuncOp(link_name(op.sym_name.data), convention.signature, linkage)
    known = llvm.FuncOp.get_irdl_definition().properties.keys() - {"linkage"}
    function.properties |= {k: v for k, v in llvm_facts(op).items() if k in known}
    function.properties |= abi_properties(attributes, convention.result_attributes)
    function.attributes = {k: v for k, v in op.attributes.items() if k.startswith("omp.")}
    function.location = op.location
    return function


def _result_variable(function: func.FuncOp) -> Operation | None:
    """The local variable whose value every `return` loads."""
    variables: set[Operation | Block] = set()
    for block in function.body.blocks:
        if isinstance(end := block.last_op, func.ReturnOp):
            source = end.operands[0].owner
            if not isinstance(source, fir.LoadOp):
                return None
            variables.add(origin(source.memref, Link.NAME | Link.CAST).owner)
    variable, type = next(iter(variables), None), function.function_type.outputs.data[0]
    if len(variables) != 1 or not isinstance(variable, fir.AllocaOp):
        return None
    # Entry points with results of other types share one variable, which may be larger.
    fits = fir.has_dynamic_size(type) or size_of(variable.in_type) == size_of(type)
    return variable if fits and not (variable.shape and not fir.has_dynamic_size(type)) else None


def _receive(
    c: Converter, convention: Convention, types: Sequence[Attribute], given: Sequence[SSAValue]
) -> Iterator[Value]:
    parameters, lengths = iter(given), iter(given[len(given) - convention.length_count :])
    for passing, type in zip(convention.arguments, types, strict=True):
        taken = [next(parameters) for _ in passing.types]
        match passing.way:
            case Way.DIRECT:
                yield taken[0]
            case Way.PIECES:
                yield _join(c, taken, type)
            case Way.MEMORY:
                yield _loaded(c, taken[0], type)
            case Way.WITH_LENGTH:
                yield compose(c, BOXCHAR, taken[0], next(lengths))


@rule
def _function(c: Converter, op: func.FuncOp) -> None:
    function = c.symbols[link_name(op.sym_name.data)]
    assert isinstance(function, llvm.FuncOp)
    c.insert(function)
    if (old := op.body.first_block) is None:
        return
    function.body.add_block(entry := Block(arg_types=function.function_type.inputs))
    convention, procedure = convention_of(op), c.notes(Procedure)
    is_hidden = convention.result.way is Way.MEMORY
    procedure.result, procedure.output = convention.result, convention.signature.output
    procedure.result_address = entry.args[0] if is_hidden else None
    procedure.result_variable = _result_variable(op) if is_hidden else None
    with c.new_frame(entry):
        c.bind(old.args, list(_receive(c, convention, old.arg_types, entry.args[is_hidden:])))
        c.convert_region(op.body)


@rule
def _return(c: Converter, op: func.ReturnOp) -> None:
    procedure = c.notes(Procedure)
    if procedure.result_address is not None:
        values = []
        if procedure.result_variable is None:
            result = op.operands[0]
            write(c, stored_form(c, result), result.type, procedure.result_address)
    elif procedure.result.way is Way.PIECES:
        values = _split(c, c[op.operands[0]], op.operands[0].type, procedure.result)
    else:
        values = c.get_all(op.operands)
    c.ret(*([c.aggregate(procedure.output, values)] if len(values) > 1 else values))


# Calls


def _send(c: Converter, value: Value, type: Attribute, passing: Passing) -> list[SSAValue]:
    match passing.way:
        case Way.DIRECT:
            return [emit(c, value, llvm_type(type))]
        case Way.PIECES:
            return _split(c, value, type, passing)
        case Way.WITH_LENGTH:
            return [emit(c, member(c, value, 0), ptr)]
        case Way.MEMORY:
            write(c, value, type, address := c.alloca(storage_type(type)))
            return [address]


def call(
    c: Converter,
    callee: str | SSAValue,
    arguments: Sequence[tuple[Value, Attribute]],
    outputs: Sequence[Attribute],
    *,
    bind_c: bool = False,
    may_be_closure: bool = False,
    destination: SSAValue | None = None,
    facts: Mapping[str, Attribute] = {},
    attributes: Mapping[str, Attribute] = {},
) -> Sequence[Value]:
    """Calls with values and their FIR types. A result in memory goes to `destination` if given."""
    convention = _convention(tuple(type for _, type in arguments), tuple(outputs), bind_c)
    operands: list[SSAValue] = []
    lengths: list[SSAValue] = []
    if convention.result.way is Way.MEMORY:
        if destination is None and fir.has_dynamic_size(outputs[0]):
            raise CompileError("a result of unknown size needs a fir.save_result", c.location)
        operands.append(destination or c.alloca(storage_type(outputs[0])))
    for (value, type), passing in zip(arguments, convention.arguments, strict=True):
        operands += _send(c, value, type, passing)
        if passing.way is Way.WITH_LENGTH:
            lengths.append(emit(c, member(c, value, 1), i64))
    declared = c.symbols.by_name.get(callee) if isinstance(callee, str) else None
    signature = convention.signature
    if isinstance(declared, llvm.FuncOp) and declared.function_type.is_variadic:
        signature = declared.function_type
    op = c.call(callee, signature, operands + lengths)
    op.properties |= abi_properties(convention.parameter_attributes, convention.result_attributes)
    op.properties |= facts
    op.attributes |= attributes
    if may_be_closure:
        c.notes(IndirectCalls).append((op, convention))

    if convention.result.way is Way.MEMORY:
        return [_loaded(c, operands[0], outputs[0])]
    count = len(convention.result.types if convention.result.way is Way.PIECES else outputs)
    values = [c.extract(op.results[0], i) for i in range(count)] if count > 1 else op.results
    return [_join(c, values, outputs[0])] if convention.result.way is Way.PIECES else values


def call_for(
    c: Converter, op: Operation, callee: str | SSAValue, arguments: Sequence[SSAValue]
) -> Results:
    bind_c = _is_bind_c(op)
    if isinstance(callee, str):
        if callee not in c.source:
            raise CompileError(f"call of '{callee}', which is not declared", op)
        bind_c = bind_c or _is_bind_c(c.source[callee])
        callee = link_name(callee)
    saves = [use.operation for result in op.results for use in result.uses]
    save = saves[0] if len(saves) == 1 and isinstance(saves[0], fir.SaveResultOp) else None
    return call(
        c,
        callee,
        [(c[argument], argument.type) for argument in arguments],
        op.result_types,
        bind_c=bind_c,
        may_be_closure=isinstance(op, fir.CallOp) and op.callee is None,
        destination=c.get(save.memref) if save and save.memref in c.values else None,
        facts=llvm_facts(op) | fast_math(op),
        attributes={name: value for name, value in op.attributes.items() if name == HOST_ONLY},
    )


@rule
def _func_call(c: Converter, op: func.CallOp) -> Results:
    return call_for(c, op, op.callee.root_reference.data, op.arguments)


@rule_for("func.call_indirect")
def _call_indirect(c: Converter, op: Operation) -> Results:
    return call_for(c, op, c.get(op.operands[0]), op.operands[1:])


@rule_for("func.constant")
def _function_address(c: Converter, op: Operation) -> Results:
    symbol = op.properties["value"]
    assert isinstance(symbol, SymbolRefAttr)
    return Address(link_name(symbol.root_reference.data))


def _pinned(c: Converter, value: SSAValue) -> SSAValue:
    """The same value, by a way that LLVM can neither see through nor move."""
    c.op("llvm.store", (value, slot := c.alloca(value.type)), volatile_=UnitAttr())
    return c.value("llvm.load", (slot,), value.type, volatile_=UnitAttr())


@rule
def _fir_call(c: Converter, op: fir.CallOp) -> Results:
    if op.callee is None:
        return call_for(c, op, c.get(op.args[0]), op.args[1:])
    name = op.callee.root_reference.data
    if name.startswith("llvm.nearbyint."):
        # `ieee_int` and `ieee_rint` set the rounding mode around this; LLVM assumes the default.
        value = _pinned(c, c.get(op.args[0]))
        return _pinned(c, c.intrinsic("llvm.nearbyint", (value,), value.type).results[0])
    return call_for(c, op, name, op.args)


@rule
def _save_result(c: Converter, op: fir.SaveResultOp) -> None:
    value, address = stored_form(c, op.value), c.get(op.memref)
    if not (isinstance(value, Loaded) and value.address is address):
        write(c, value, op.value.type, address)
