"""Builds `llvm` IR at a cursor, giving every op the builder's source location.

Methods take and return SSA values, and a Python `int` serves wherever its type is evident.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

from xdsl.dialects.builtin import (
    DenseArrayBase,
    IntegerAttr,
    IntegerType,
    LocationAttr,
    StringAttr,
    SymbolRefAttr,
    UnrealizedConversionCastOp,
    i1,
    i8,
    i32,
    i64,
)
from xdsl.dialects.llvm import (
    GEP_USE_SSA_VAL,
    LLVMArrayType,
    LLVMFunctionType,
    LLVMPointerType,
    LLVMStructType,
    LLVMVoidType,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.traits import IsTerminator

from xomp.abi import offload, runtime
from xomp.dialects import llvm
from xomp.dialects.diagnostics import place_of
from xomp.transforms.scopes import allocation_block, hoist_allocas
from xomp.transforms.symbols import Symbols, symbol_name

ptr = LLVMPointerType()
Operand = SSAValue | int

_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_GEP_INBOUNDS = 3
_NSW: Mapping[str, Attribute] = {"overflowFlags": IntegerAttr(1, i32)}


def struct(*fields: Attribute) -> LLVMStructType:
    return LLVMStructType.from_type_list(fields)


def constant_of(value: Operand) -> int | None:
    """The integer that a value is known to be."""
    if isinstance(value, int):
        return value
    owner = value.owner
    if isinstance(owner, Operation) and owner.name in ("llvm.mlir.constant", "arith.constant"):
        attribute = owner.properties["value"]
        if isinstance(attribute, IntegerAttr):
            return attribute.value.data
    return None


@cache
def _integer(value: int, width: int) -> Attribute:
    return IntegerAttr(value, width, truncate_bits=True)


@cache
def _dense(width: int, *values: int) -> Attribute:
    return DenseArrayBase.from_list(IntegerType(width), values)


@cache
def _defaults(name: str) -> tuple[type[Operation], dict[str, Attribute]]:
    """An op's class, and the properties that it requires but has a default for."""
    op_class = llvm.OPS[name]
    assert issubclass(op_class, IRDLOperation)
    definitions = op_class.get_irdl_definition().properties.items()
    return op_class, {k: d.default_value for k, d in definitions if d.default_value is not None}


class Builder:
    def __init__(
        self,
        symbols: Symbols,
        block: Block,
        location: LocationAttr,
        next_op: Operation | None = None,
    ) -> None:
        self.symbols = symbols
        self.block = block
        self.next_op = next_op
        """Ops go before this one, or at the end of the block."""
        self.location = location

    @classmethod
    def before(cls, op: Operation, symbols: Symbols) -> Builder:
        assert op.parent is not None
        return cls(symbols, op.parent, op.location, op)

    @classmethod
    def after(cls, op: Operation, symbols: Symbols) -> Builder:
        assert op.parent is not None
        return cls(symbols, op.parent, op.location, op.next_op)

    def at_start(self, block: Block) -> Builder:
        return Builder(self.symbols, block, self.location, block.first_op)

    def at_end(self, block: Block) -> Builder:
        return Builder(self.symbols, block, self.location)

    def move_to(self, block: Block, next_op: Operation | None = None) -> None:
        self.block, self.next_op = block, next_op

    def insert(self, op: Operation) -> None:
        """Inserts an op as it is, with the location that it has."""
        if self.next_op is None:
            self.block.add_op(op)
        else:
            self.block.insert_op_before(op, self.next_op)

    def op(
        self,
        name: str,
        operands: Sequence[SSAValue] = (),
        results: Sequence[Attribute] = (),
        successors: Sequence[Block] = (),
        /,
        **properties: Attribute,
    ) -> Operation:
        """Any `llvm` op, by name."""
        op_class, defaults = _defaults(name)
        op = op_class.create(
            operands=operands,
            result_types=results,
            properties=defaults | properties,
            successors=successors,
            location=self.location,
        )
        self.insert(op)
        return op

    def value(
        self, name: str, operands: Sequence[SSAValue], type: Attribute, /, **properties: Attribute
    ) -> SSAValue:
        return self.op(name, operands, (type,), **properties).results[0]

    # Constants

    def const(self, value: Operand, type: Attribute = i64) -> SSAValue:
        """An integer constant or, for 0, the zero of any type. An SSA value passes through."""
        if not isinstance(value, int):
            return value
        if type.name == IntegerType.name:
            return self.value("llvm.mlir.constant", (), type, value=_integer(value, _width(type)))
        assert value == 0
        return self.zero(type)

    def zero(self, type: Attribute = ptr) -> SSAValue:
        return self.value("llvm.mlir.zero", (), type)

    def undef(self, type: Attribute) -> SSAValue:
        return self.value("llvm.mlir.undef", (), type)

    def address_of(self, symbol: str | Operation, type: Attribute = ptr) -> SSAValue:
        name = symbol if isinstance(symbol, str) else symbol_name(symbol) or ""
        return self.value("llvm.mlir.addressof", (), type, global_name=SymbolRefAttr(name))

    def string(self, text: str) -> SSAValue:
        return self.address_of(self.symbols.string(text, self.location))

    def define(
        self,
        stem: str,
        type: Attribute,
        initial: Callable[[Builder], SSAValue] | None = None,
        *,
        constant: bool = False,
        linkage: str = "internal",
        section: str | None = None,
    ) -> llvm.GlobalOp:
        """A new global, holding what `initial` builds, or zero."""
        variable = self.symbols.variable(
            stem, type, self.location, constant=constant, linkage=linkage, section=section
        )
        variable.body.add_block(Block())
        inside = self.at_end(variable.body.block)
        inside.ret(initial(inside) if initial else inside.zero(type))
        return variable

    def ident(self) -> SSAValue:
        """The source position that the OpenMP runtimes take as their first argument."""
        path, line, column = place_of(self.location) or ("unknown", 0, 0)
        text = f";{path};unknown;{line};{column};;"
        key = (offload.IDENT, text)
        if key not in self.symbols.shared:
            variable = self.define(
                ".ident",
                offload.IDENT,
                lambda b: b.aggregate(
                    offload.IDENT, [0, offload.IDENT_KMPC, 0, len(text), b.string(text)]
                ),
                constant=True,
                linkage="private",
            )
            self.symbols.shared[key] = variable.sym_name.data
        return self.address_of(self.symbols.shared[key])

    # Arithmetic

    def _pair(self, lhs: Operand, rhs: Operand) -> tuple[SSAValue, SSAValue]:
        type = next((v.type for v in (lhs, rhs) if not isinstance(v, int)), i64)
        return self.const(lhs, type), self.const(rhs, type)

    def binary(self, opcode: str, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        """`opcode` is LLVM's: "sdiv", "and", "fadd"..."""
        operands = self._pair(lhs, rhs)
        return self.value(f"llvm.{opcode}", operands, operands[0].type, **(_NSW if nsw else {}))

    def add(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("add", lhs, rhs, nsw)

    def sub(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("sub", lhs, rhs, nsw)

    def mul(self, lhs: Operand, rhs: Operand, nsw: bool = False) -> SSAValue:
        return self.binary("mul", lhs, rhs, nsw)

    def icmp(self, predicate: str, lhs: Operand, rhs: Operand) -> SSAValue:
        number = _integer(_PREDICATES.index(predicate), 64)
        return self.value("llvm.icmp", self._pair(lhs, rhs), i1, predicate=number)

    def select(self, condition: SSAValue, then: Operand, otherwise: Operand) -> SSAValue:
        choices = self._pair(then, otherwise)
        return self.value("llvm.select", (condition, *choices), choices[0].type)

    def min(self, lhs: Operand, rhs: Operand, predicate: str = "slt") -> SSAValue:
        lhs, rhs = self._pair(lhs, rhs)
        return self.select(self.icmp(predicate, lhs, rhs), lhs, rhs)

    def max(self, lhs: Operand, rhs: Operand, predicate: str = "sgt") -> SSAValue:
        return self.min(lhs, rhs, predicate)

    def convert(self, opcode: str, value: SSAValue, type: Attribute) -> SSAValue:
        """`opcode` is LLVM's: "ptrtoint", "bitcast", "sitofp"..."""
        return value if value.type == type else self.value(f"llvm.{opcode}", (value,), type)

    def resize(self, value: Operand, type: Attribute, signed: bool = True) -> SSAValue:
        """An integer at another width."""
        if isinstance(value, int):
            return self.const(value, type)
        old, new = _width(value.type), _width(type)
        widen = "sext" if signed and old > 1 else "zext"
        return self.convert("trunc" if new < old else widen, value, type)

    def cast(self, value: SSAValue, type: Attribute) -> SSAValue:
        """The same value as another dialect types it, for a pass that runs before `fir-to-llvm`."""
        if value.type == type:
            return value
        op = UnrealizedConversionCastOp.create(
            operands=(value,), result_types=(type,), location=self.location
        )
        self.insert(op)
        return op.results[0]

    # Aggregates and memory

    def extract(self, container: SSAValue, *position: int) -> SSAValue:
        type = container.type
        for index in position:
            type = _element_type(type, index)
        return self.value("llvm.extractvalue", (container,), type, position=_dense(64, *position))

    def with_field(self, container: SSAValue, value: SSAValue, *position: int) -> SSAValue:
        where = _dense(64, *position)
        return self.value("llvm.insertvalue", (container, value), container.type, position=where)

    def aggregate(self, type: Attribute, fields: Sequence[Operand]) -> SSAValue:
        """A struct or array value. Fields that are not given are zero."""
        result = self.zero(type)
        for index, field in enumerate(fields):
            if field != 0:
                value = self.const(field, _element_type(type, index))
                result = self.with_field(result, value, index)
        return result

    def alloca(self, type: Attribute, count: Operand = 1) -> SSAValue:
        """Stack memory. With an `int` count it is reserved once, on entry to the scope."""
        where = self.at_start(allocation_block(self.block)) if isinstance(count, int) else self
        return where.value("llvm.alloca", (where.const(count),), ptr, elem_type=type)

    def load(self, type: Attribute, address: SSAValue) -> SSAValue:
        return self.value("llvm.load", (address,), type)

    def store(self, value: SSAValue, address: SSAValue) -> None:
        self.op("llvm.store", (value, address))

    def gep(
        self, type: Attribute, base: SSAValue, *indices: Operand, inbounds: bool = True
    ) -> SSAValue:
        """`&base[i].j[k]`, where `base` points to `type`."""
        if all(index == 0 for index in indices):
            return base
        # MLIR keeps constant indices in 29 bits.
        indices = tuple(
            self.const(i) if isinstance(i, int) and abs(i) >> 28 else i for i in indices
        )
        raw = (i if isinstance(i, int) else GEP_USE_SSA_VAL for i in indices)
        return self.value(
            "llvm.getelementptr",
            (base, *(index for index in indices if not isinstance(index, int))),
            base.type,
            elem_type=type,
            rawConstantIndices=_dense(32, *raw),
            noWrapFlags=_integer(_GEP_INBOUNDS if inbounds else 0, 32),
        )

    def offset(self, base: SSAValue, size: Operand, inbounds: bool = False) -> SSAValue:
        """The address `size` bytes further on."""
        return self.gep(i8, base, size, inbounds=inbounds)

    def copy(self, target: SSAValue, source: SSAValue, size: Operand, how: str = "memcpy") -> None:
        self.intrinsic(f"llvm.{how}", (target, source, self.const(size), self.const(0, i1)))

    # Calls

    def _call(
        self, name: str, operands: Sequence[SSAValue], output: Attribute | None, **more: Attribute
    ) -> Operation:
        results = () if output is None or isinstance(output, LLVMVoidType) else (output,)
        segments = _dense(32, len(operands), 0)
        return self.op(
            name,
            operands,
            results,
            operandSegmentSizes=segments,
            op_bundle_sizes=_dense(32),
            **more,
        )

    def call(
        self, callee: str | SSAValue, signature: LLVMFunctionType, arguments: Sequence[Operand]
    ) -> Operation:
        """Calls a function pointer, or a symbol, which is declared if it is new."""
        types = signature.inputs.data
        operands = [
            self.const(argument, types[index] if index < len(types) else i32)
            for index, argument in enumerate(arguments)
        ]
        more: dict[str, Attribute] = {"var_callee_type": signature} if signature.is_variadic else {}
        if isinstance(callee, str):
            declared = self.symbols.declare(callee, signature, self.location)
            if isinstance(declared, llvm.FuncOp) and declared.function_type == signature:
                symbol = SymbolRefAttr(callee)
                return self._call("llvm.call", operands, signature.output, callee=symbol, **more)
            # The program has its own idea of this function's type.
            callee = self.address_of(callee)
        return self._call("llvm.call", (callee, *operands), signature.output, **more)

    def call_function(self, function: llvm.FuncOp, *arguments: Operand) -> Operation:
        return self.call(function.sym_name.data, function.function_type, arguments)

    def call_runtime(self, name: str, *arguments: Operand) -> Operation:
        """Calls a function whose signature `xomp.abi` states."""
        signature = runtime.SIGNATURES.get(name) or offload.SIGNATURES[name]
        return self.call(name, signature, arguments)

    def ask_runtime(self, name: str, *arguments: Operand) -> SSAValue:
        return self.call_runtime(name, *arguments).results[0]

    def intrinsic(
        self, name: str, arguments: Sequence[SSAValue], output: Attribute | None = None
    ) -> Operation:
        """`name` has no type suffix: "llvm.sqrt"."""
        return self._call("llvm.call_intrinsic", arguments, output, intrin=StringAttr(name))

    # Control flow

    def ret(self, *value: SSAValue) -> None:
        self.op("llvm.return", value)

    def br(self, target: Block, *arguments: SSAValue) -> Operation:
        return self.op("llvm.br", arguments, (), (target,))

    def cond_br(
        self,
        condition: SSAValue,
        then: Block,
        otherwise: Block,
        then_arguments: Sequence[SSAValue] = (),
        otherwise_arguments: Sequence[SSAValue] = (),
    ) -> Operation:
        return self.op(
            "llvm.cond_br",
            (condition, *then_arguments, *otherwise_arguments),
            (),
            (then, otherwise),
            operandSegmentSizes=_dense(32, 1, len(then_arguments), len(otherwise_arguments)),
        )

    def new_block(self, *argument_types: Attribute) -> Block:
        """An empty block, placed after the current one."""
        assert self.block.parent is not None
        block = Block(arg_types=argument_types)
        self.block.parent.insert_block_after(block, self.block)
        return block

    def split(self, *argument_types: Attribute) -> Block:
        """Moves the ops after the cursor to a new block; this block then needs a terminator.

        The cost is in the ops moved, so lower a block's ops from last to first.
        """
        if self.next_op is None:
            return self.new_block(*argument_types)
        rest = self.block.split_before(self.next_op, arg_types=argument_types)
        self.next_op = None
        return rest

    def resume(self, block: Block, *arguments: SSAValue) -> None:
        """Falls through to `block`, unless this one has ended, and builds on at its start."""
        last = self.block.last_op
        if last is None or not last.has_trait(IsTerminator):
            self.br(block, *arguments)
        self.move_to(block, block.first_op)

    @contextmanager
    def if_(self, condition: SSAValue) -> Generator[None]:
        rest = self.split()
        then = self.new_block()
        self.cond_br(condition, then, rest)
        self.move_to(then)
        yield
        self.resume(rest)

    def if_else(
        self,
        condition: SSAValue,
        then: Callable[[], Sequence[SSAValue] | None],
        otherwise: Callable[[], Sequence[SSAValue] | None],
    ) -> Sequence[SSAValue]:
        """Builds both branches, and merges the values that they return."""
        rest = self.split()
        second, first = self.new_block(), self.new_block()
        self.cond_br(condition, first, second)
        for block, build in ((first, then), (second, otherwise)):
            self.move_to(block)
            values = build() or ()
            for value in values[len(rest.args) :]:
                rest.insert_arg(value.type, len(rest.args))
            self.resume(rest, *values)
        return rest.args

    @contextmanager
    def loop(self, start: Operand, stop: Operand, step: Operand = 1) -> Generator[SSAValue]:
        """`for (i = start; i < stop; i += step)`, signed."""
        start, stop = self._pair(start, stop)
        rest = self.split()
        body, header = self.new_block(), self.new_block(start.type)
        self.resume(header, start)
        self.cond_br(self.icmp("slt", header.args[0], stop), body, rest)
        self.move_to(body)
        yield header.args[0]
        self.br(header, self.add(header.args[0], step, nsw=True))
        self.resume(rest)

    def inline(
        self, region: Region, arguments: Sequence[SSAValue] = (), *, clone: bool = False
    ) -> Sequence[SSAValue]:
        """Moves or copies a region's code to the cursor, and gives the values that it yields.

        Its fixed-size allocas go to the enclosing scope. A region of one block adds no branch.
        """
        if clone:
            region = region.clone()
        entry = region.first_block
        if entry is None:
            return ()
        for parameter, argument in zip(entry.args, arguments, strict=True):
            parameter.replace_all_uses_with(argument)
        exits = [
            op
            for block in region.blocks
            if (op := block.last_op) is not None and op.name in ("omp.yield", "omp.terminator")
        ]
        hoist_allocas(entry, self)
        if region.last_block is entry and exits:
            yielded = tuple(exits[0].operands)
            entry.erase_op(exits[0])
            self._take_ops(entry)
            return yielded
        rest = self.split(*(exits[0].operand_types if exits else ()))
        for exit in exits:
            Builder.before(exit, self.symbols).br(rest, *exit.operands)
            exit.detach()
            exit.erase()
        self._take_ops(entry)
        region.detach_block(entry)
        region.move_blocks_before(rest)
        self.resume(rest)
        return rest.args

    def _take_ops(self, block: Block) -> None:
        for op in list(block.ops):
            self.insert(block.detach_op(op))


def _width(type: Attribute) -> int:
    assert isinstance(type, IntegerType)
    return type.bitwidth


def _element_type(type: Attribute, index: int) -> Attribute:
    if isinstance(type, LLVMArrayType):
        return type.type
    assert isinstance(type, LLVMStructType)
    return type.types.data[index]
