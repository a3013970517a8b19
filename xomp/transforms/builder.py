"""Builds `llvm` IR at a cursor, giving every op the builder's source location.

Methods take and return SSA values, and a Python `int` serves wherever its type is evident.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager

from xdsl.dialects.builtin import (
    LocationAttr,
    StringAttr,
    SymbolRefAttr,
    i1,
    i32,
)
from xdsl.dialects.llvm import (
    LLVMFunctionType,
    LLVMVoidType,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.traits import IsTerminator

from xomp.abi import offload, runtime
from xomp.dialects import llvm
from xomp.dialects.diagnostics import place_of
from xomp.dialects.symbols import Symbols
from xomp.transforms.scopes import allocation_block, hoist_allocas
from xomp.transforms.values import Operand, ValueBuilder, dense, ptr, struct

__all__ = ["Builder", "Operand", "ptr", "struct"]


class Builder(ValueBuilder):
    @classmethod
    def before(cls, op: Operation, symbols: Symbols) -> Builder:
        assert op.parent is not None
        return cls(symbols, op.parent, op.location, op)

    @classmethod
    def after(cls, op: Operation, symbols: Symbols) -> Builder:
        assert op.parent is not None
        return cls(symbols, op.parent, op.location, op.next_op)

    @classmethod
    def start_up(cls, symbols: Symbols, name: str, location: LocationAttr) -> Builder:
        """A builder in a new function that runs before `main`."""
        function = symbols.function(name, (), None, location)
        b = cls(symbols, function.body.block, location)
        b.run_at_start_up(function)
        return b

    def at_start(self, block: Block) -> Builder:
        return Builder(self.symbols, block, self.location, block.first_op)

    def at_end(self, block: Block) -> Builder:
        return Builder(self.symbols, block, self.location)

    # Storage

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

    def run_at_start_up(self, function: llvm.FuncOp) -> None:
        name, section = f"{function.sym_name.data}.entry", offload.STARTUP_SECTION
        self.define(name, ptr, lambda b: b.address_of(function), section=section)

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

    def alloca(self, type: Attribute, count: Operand = 1) -> SSAValue:
        """Stack memory. With an `int` count it is reserved once, on entry to the scope."""
        where = self.at_start(allocation_block(self.block)) if isinstance(count, int) else self
        return where.value("llvm.alloca", (where.const(count),), ptr, elem_type=type)

    def copy(self, target: SSAValue, source: SSAValue, size: Operand, how: str = "memcpy") -> None:
        self.intrinsic(f"llvm.{how}", (target, source, self.const(size), self.const(0, i1)))

    # Calls

    def _call(
        self, name: str, operands: Sequence[SSAValue], output: Attribute | None, **more: Attribute
    ) -> Operation:
        results = () if output is None or isinstance(output, LLVMVoidType) else (output,)
        segments = dense(32, len(operands), 0)
        return self.op(
            name,
            operands,
            results,
            operandSegmentSizes=segments,
            op_bundle_sizes=dense(32),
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
            operandSegmentSizes=dense(32, 1, len(then_arguments), len(otherwise_arguments)),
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
