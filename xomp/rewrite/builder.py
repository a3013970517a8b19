"""`Builder`: makes FIR or `llvm` at a cursor, and gives every op the builder's source location.

Methods take and return SSA values, and a Python `int` serves wherever its type is evident. This
file has those that differ most between the two, and those that need a second builder.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from typing import overload

from xdsl.dialects import func
from xdsl.dialects.builtin import LocationAttr, SymbolRefAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from xomp.abi import offload
from xomp.dialects import fir, llvm
from xomp.dialects.diagnostics import place_of
from xomp.dialects.symbols import Symbols
from xomp.rewrite.arithmetic import Operand, ptr
from xomp.rewrite.fir_ops import FirOps
from xomp.rewrite.frames import allocation_block
from xomp.rewrite.llvm_ops import LlvmOps, dense

Branch = Callable[[], Sequence[SSAValue] | None]
_EXITS = ("omp.yield", "omp.terminator", "tgt.return")


class Builder(FirOps, LlvmOps):
    """Make one with `Builder.before(op)` or `Builder.after(op)`, or take one in a pattern."""

    # Other places, with the same location, symbols and rewriter

    def at(self, block: Block, next_op: Operation | None, on_fir: bool | None = None) -> Builder:
        on_fir = self.on_fir if on_fir is None else on_fir
        return Builder(
            self._symbols, block, self.location, next_op, rewriter=self.rewriter, on_fir=on_fir
        )

    def at_start(self, block: Block) -> Builder:
        return self.at(block, block.first_op)

    def at_end(self, block: Block) -> Builder:
        return self.at(block, None)

    def ahead_of(self, op: Operation) -> Builder:
        assert op.parent is not None
        return self.at(op.parent, op)

    def behind(self, op: Operation) -> Builder:
        assert op.parent is not None
        return self.at(op.parent, op.next_op)

    def at_op(self, op: Operation) -> Builder:
        """Before another op, and with that op's location."""
        b = self.ahead_of(op)
        b.location = op.location
        return b

    def in_llvm(self) -> Builder:
        """Writes `llvm` here even amid FIR. `cast` takes values from one to the other."""
        return self.at(self.block, self.next_op, on_fir=False)

    # Globals

    @classmethod
    def start_up(cls, symbols: Symbols, name: str, location: LocationAttr) -> Builder:
        """A builder in a new function that runs before `main`."""
        function = symbols.function(name, (), None, location)
        b = cls(symbols, function.body.block, location)
        b.run_at_start_up(function)
        return b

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
        inside = self.at(variable.body.block, None, on_fir=False)
        inside.ret(initial(inside) if initial else inside.zero(type))
        return variable

    def run_at_start_up(
        self, function: llvm.FuncOp, section: str = offload.STARTUP_SECTION
    ) -> None:
        name = f"{function.sym_name.data}.entry"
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

    # Memory

    def alloca(self, type: Attribute, count: Operand = 1) -> SSAValue:
        """Stack memory. With an `int` count it is reserved once, on entry to the scope."""
        if self.on_fir:
            assert count == 1, "on FIR, give an array type"
            reference, sizes = fir.ReferenceType(type), dense(32, 0, 0)
            return self.value(fir.AllocaOp, (), reference, in_type=type, operandSegmentSizes=sizes)
        where = self.at_start(allocation_block(self.block)) if isinstance(count, int) else self
        return where.value("llvm.alloca", (where.const(count),), ptr, elem_type=type)

    @overload
    def load(self, address: SSAValue, /) -> SSAValue: ...
    @overload
    def load(self, type: Attribute, address: SSAValue, /) -> SSAValue: ...
    def load(self, first: SSAValue | Attribute, address: SSAValue | None = None, /) -> SSAValue:
        """`load(reference)` on FIR, and `load(type, pointer)` in `llvm`, as each spells it."""
        if isinstance(first, SSAValue):
            return self.value(fir.LoadOp, (first,), fir.unwrap_reference(first.type))
        assert address is not None
        return self.value("llvm.load", (address,), first)

    def store(self, value: SSAValue, address: SSAValue) -> None:
        self.op(fir.StoreOp if self.on_fir else "llvm.store", (value, address))

    def spill(self, value: SSAValue) -> SSAValue:
        """The address of a copy on the stack."""
        self.store(value, address := self.alloca(value.type))
        return address

    # Calls

    def call_function(self, function: func.FuncOp | llvm.FuncOp, *arguments: Operand) -> Operation:
        if isinstance(function, llvm.FuncOp):
            return self.call(function.sym_name.data, function.function_type, arguments)
        signature = function.function_type
        pairs = zip(arguments, signature.inputs, strict=True)
        operands = [self.cast(self.const(value, type), type) for value, type in pairs]
        callee = SymbolRefAttr(function.sym_name)
        return self.op(fir.CallOp, operands, signature.outputs.data, callee=callee)

    def call_library(self, name: str, output: Attribute | None, *arguments: SSAValue) -> Operation:
        """Calls a C function. If it is new, its parameters get the types of these arguments."""
        inputs = [argument.type for argument in arguments]
        if not self.on_fir:
            return self.call(name, llvm.LLVMFunctionType(inputs, output), arguments)
        if name not in self.symbols:
            self.symbols.add(func.FuncOp.external(name, inputs, [output] if output else []))
            self.symbols[name].location = self.location
        function = self.symbols[name]
        assert isinstance(function, func.FuncOp | llvm.FuncOp)
        return self.call_function(function, *arguments)

    # Control flow: regions on FIR, and blocks in `llvm`

    @contextmanager
    def if_(self, condition: SSAValue) -> Generator[None]:
        if self.on_fir:
            choice, end, _ = self.branch(condition)
            with self.inside(choice.regions[0].block, end):
                yield
            return
        rest = self.split()
        then = self.new_block()
        self.cond_br(condition, then, rest)
        self.move_to(then)
        yield
        self.resume(rest)

    def if_else(self, condition: SSAValue, then: Branch, otherwise: Branch) -> Sequence[SSAValue]:
        """Builds both branches, and merges the values that they return."""
        if self.on_fir:
            return self._choose(condition, then, otherwise)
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

    def _choose(self, condition: SSAValue, *branches: Branch) -> Sequence[SSAValue]:
        # The types of the results are known only once the branches are built.
        draft, *ends = self.branch(condition)
        for region, end, build in zip(draft.regions, ends, branches, strict=True):
            with self.inside(region.block, end):
                end.operands = build() or ()
        regions = [draft.detach_region(0) for _ in branches]
        self.erase(draft)
        types = ends[0].operand_types
        return self.insert(
            fir.IfOp.create(operands=[condition], result_types=types, regions=regions)
        )

    @contextmanager
    def loop(self, start: Operand, stop: Operand, step: Operand = 1) -> Generator[SSAValue]:
        """`for (i = start; i < stop; i += step)`, signed. On FIR, `i` is an `index`."""
        if self.on_fir:
            with self.counting(start, self.minus(stop, 1), step) as index:
                yield index
            return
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
            op for block in region.blocks if (op := block.last_op) is not None and op.name in _EXITS
        ]
        self._hoist_allocas(entry)
        if region.last_block is entry and exits:
            yielded = tuple(exits[0].operands)
            self.erase(exits[0])
            self.take(entry.ops)
            return yielded
        rest = self.split(*(exits[0].operand_types if exits else ()))
        for exit in exits:
            self.at_op(exit).br(rest, *exit.operands)
            self.erase(exit)
        self.take(entry.ops)
        region.detach_block(entry)
        region.move_blocks_before(rest)
        self.resume(rest)
        return rest.args

    def _hoist_allocas(self, block: Block) -> None:
        """Moves a block's fixed-size allocas to this frame, so that no loop repeats them."""
        frame = self.at_start(allocation_block(self.block))
        for op in [op for op in block.ops if op.name == "llvm.alloca"]:
            count = op.operands[0].owner
            if isinstance(count, Operation) and count.name == "llvm.mlir.constant":
                op.operands[0] = frame.insert(count.clone())[0]
                frame.take([op])
