"""The `llvm` dialect as LLVM's own text.

The two differ in little. Block arguments become phis, constants and addresses are spelled at their
uses, and a global's initialiser region becomes a literal. A nested module is code for another
machine, so it is translated by itself.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import IO

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.dialects.llvm import BrOp, CondBrOp, FuncOp, GlobalOp
from xdsl.ir import Block, Operation, SSAValue

from xomp.abi.layout import LayoutError, size_of
from xomp.backend import llvm_properties as table
from xomp.backend.llvm_constants import (
    LITERALS,
    ZERO,
    Constant,
    Fill,
    Speller,
    evaluate,
    from_attribute,
)
from xomp.backend.llvm_debug import LineTable
from xomp.backend.llvm_instructions import INSTRUCTIONS, Scope
from xomp.backend.llvm_metadata import Metadata
from xomp.backend.llvm_properties import keywords, parameter_attributes, refuse_others
from xomp.backend.llvm_start_up import StartUp
from xomp.backend.llvm_strict import strict_form
from xomp.backend.llvm_types import Types, Untranslatable, global_name, quoted
from xomp.dialects import llvm
from xomp.dialects.diagnostics import CompileError, unsupported

_FAR_BYTES = 16 << 20
"""Larger globals lie apart from the rest, which must stay within 2 GiB of the code."""

_SYMBOL = ("sym_name", "linkage", *table.VISIBILITY, *table.PLACEMENT)
_GLOBAL = frozenset((*_SYMBOL, *table.STORAGE, "global_type", "constant", "value"))
_FUNCTION = frozenset(
    (
        *(*_SYMBOL, *table.CONVENTION, *table.UNNAMED_ADDRESS, *table.FUNCTION_ATTRIBUTES),
        *("function_type", "arg_attrs", "res_attrs"),
    )
)


def to_llvm_text(module: ModuleOp, debug: bool = False) -> str:
    """One module's text, without its nested modules, and without naming a target."""
    return "\n".join(text for text, _ in _Writer(module, debug).all_lines()) + "\n"


def print_llvm_text(module: ModuleOp, stream: IO[str]) -> None:
    """For people and LLVM's tools: the host's text, then each device's as a comment."""
    for word, name in ("datalayout", "llvm.data_layout"), ("triple", "llvm.target_triple"):
        if isinstance(value := module.attributes.get(name), StringAttr):
            print(f"target {word} = {quoted(value.data)}", file=stream)
    stream.write(to_llvm_text(module))
    for device in nested_modules(module):
        print(f"\n; ----- device {device.attributes.get('xomp.device', '')}", file=stream)
        stream.writelines(f"; {line}\n" for line in to_llvm_text(device).splitlines())


def origin_of(complaint: str, module: ModuleOp) -> Operation:
    """The op that a message of LLVM's parser or verifier is about."""
    lines = _Writer(module).all_lines()
    if place := re.search(r"<string>:(\d+):", complaint):
        return lines[min(int(place[1]), len(lines)) - 1][1]
    # The verifier quotes instructions, respelled, with the offending one last.
    for name in reversed(re.findall(r"%[va]\d+|@[\w.$]+", complaint)):
        mention = re.compile(rf"{re.escape(name)}\b")
        for text, op in lines:
            if mention.search(text):
                return op
    return module


def nested_modules(module: ModuleOp) -> list[ModuleOp]:
    return [op for op in module.ops if isinstance(op, ModuleOp)]


def declared_symbols(module: ModuleOp) -> Iterator[str]:
    """The names that a module, or one nested in it, leaves for others to define."""
    for op in module.ops:
        if isinstance(op, ModuleOp):
            yield from declared_symbols(op)
        elif isinstance(op, FuncOp | GlobalOp) and not (op.body.blocks or "value" in op.properties):
            yield op.sym_name.data


def _edges(op: Operation) -> list[tuple[Block, Sequence[SSAValue]]]:
    match op:
        case BrOp():
            return [(op.successor, op.arguments)]
        case CondBrOp():
            return [(op.then_block, op.then_arguments), (op.else_block, op.else_arguments)]
        case llvm.SwitchOp():
            return [(op.defaultDestination, op.defaultOperands), *(edge for _, edge in op.cases())]
        case _:
            return []


class _Writer:
    def __init__(self, module: ModuleOp, debug: bool = False) -> None:
        self.module = module
        self.types = Types()
        self.metadata = Metadata()
        self.lines: list[tuple[str, Operation]] = []
        self.start_up = StartUp(self.types, module)
        self.numbers = count()
        self.on_gpu = module.attributes.get("xomp.device") == StringAttr("cuda")
        self.line_table = LineTable(self.metadata) if debug and not self.on_gpu else None
        self.op: Operation = module
        """The op at hand, which each line and each error is attributed to."""

    def emit(self, text: str) -> None:
        self.lines.append((text, self.op))

    def visit(self, block: Block) -> Iterator[Operation]:
        for op in block.ops:
            self.op = op
            yield op

    def all_lines(self) -> list[tuple[str, Operation]]:
        try:
            for op in self.visit(self.module.body.block):
                if isinstance(op, FuncOp):
                    self.function(op)
                elif isinstance(op, GlobalOp):
                    self.variable(op)
                elif not isinstance(op, ModuleOp):
                    raise self.not_lowered()
        except (Untranslatable, LayoutError) as what:
            raise unsupported(str(what), self.op) from None
        self.op = self.module
        units = self.line_table.definitions() if self.line_table else ()
        for text in (*self.start_up.definitions(self.module), *units, *self.metadata.definitions()):
            self.emit(text)
        return [(text, self.module) for text in self.types.definitions()] + self.lines

    def not_lowered(self) -> CompileError:
        return CompileError(f"'{self.op.name}' cannot be translated to LLVM IR here", self.op)

    # Globals

    def variable(self, op: GlobalOp) -> None:
        refuse_others(op, _GLOBAL)
        name, type = global_name(op.sym_name.data), self.types(op.global_type)
        linkage, value = op.linkage.linkage.data, self.initial_value(op)
        if value is None and linkage not in ("external", "extern_weak"):
            value = ZERO
        has_start_up = not (self.on_gpu or op.thread_local_)
        fills: list[Fill] = []
        speller = Speller(self.types, fills if has_start_up else None)
        text = "" if value is None else f" {speller.spell(value, op.global_type)}"
        placement = [keywords(op, {key: spell}) for key, spell in table.PLACEMENT.items()]
        if has_start_up and size_of(op.global_type) >= _FAR_BYTES:
            placement.append(' code_model "large"')
        placement.append(self.start_up.grouping(op))
        if fills and linkage == "linkonce_odr":
            # The linker could choose another object's copy, which may be read-only.
            linkage = "internal"
        self.emit(
            f"{name} ={'' if text and linkage == 'external' else f' {linkage}'}"
            f"{keywords(op, table.VISIBILITY)}{keywords(op, table.STORAGE)}"
            f" {'constant' if op.constant and not fills else 'global'}"
            f" {type}{text}{''.join(f',{words}' for words in placement if words)}"
        )
        for fill in fills:
            self.start_up.add(op, fill)

    def initial_value(self, variable: GlobalOp) -> Constant | None:
        if not variable.body.blocks:
            return None if variable.value is None else from_attribute(variable.value)
        values: dict[SSAValue, Constant] = {}
        for op in self.visit(variable.body.blocks[0]):
            if not all(operand in values for operand in op.operands):
                raise Untranslatable("a use of a value from outside its initialiser")
            operands = [values[operand] for operand in op.operands]
            if op.name == "llvm.return" and op.operand_types == (variable.global_type,):
                self.op = variable
                return ZERO if operands[0] == "undef" else operands[0]
            if len(op.results) != 1:
                break
            values[op.results[0]] = evaluate(op, operands, self.types)
        raise CompileError("an initialiser must return one value of its global's type", self.op)

    # Functions

    def function(self, op: FuncOp) -> None:
        refuse_others(op, _FUNCTION)
        scope = Scope(self.types, is_strict=llvm.is_strict(op))
        signature, entry = op.function_type, op.body.first_block
        parameters = [
            self.types(type) + parameter_attributes(op, "arg_attrs", index, self.types)
            for index, type in enumerate(signature.inputs)
        ]
        if entry is not None:
            if entry.arg_types != signature.inputs.data:
                raise CompileError("the entry block's arguments differ from the signature", op)
            for index, argument in enumerate(entry.args):
                scope.names[argument] = f"%a{next(self.numbers)}"
                parameters[index] += f" {scope.names[argument]}"
        parameters += ["..."] * signature.is_variadic
        linkage = op.linkage.linkage.data
        debug = self.line_table.enter(op) if entry and self.line_table else ""
        self.emit(
            f"{'define' if entry else 'declare'}{'' if linkage == 'external' else f' {linkage}'}"
            f"{keywords(op, table.VISIBILITY)}{keywords(op, table.CONVENTION)}"
            f"{parameter_attributes(op, 'res_attrs', 0, self.types)} {self.types(signature.output)}"
            f" {global_name(op.sym_name.data)}({', '.join(parameters)})"
            f"{keywords(op, table.UNNAMED_ADDRESS)}{keywords(op, table.FUNCTION_ATTRIBUTES)}"
            # Without a table, a backtrace ends at a function that cannot throw.
            f"{' uwtable' if debug else ''}{keywords(op, table.PLACEMENT)}{debug}"
            f"{' {' if entry else ''}"
        )
        if entry is not None:
            self.body(list(op.body.blocks), scope)
            self.emit("}")

    def body(self, blocks: Sequence[Block], scope: Scope) -> None:
        labels = {block: f"b{number}" for number, block in enumerate(blocks)}
        incoming: dict[Block, list[tuple[str, Sequence[SSAValue]]]] = defaultdict(list)
        detours: list[str] = []
        # A value may be used above its definition, so everything is named first.
        for block in blocks:
            self.name_results(block, scope)
            for target, values in (edges := _edges(self.op)):
                source, label = labels[block], labels.get(target)
                if label is None:
                    raise Untranslatable("a branch out of its function")
                # A phi has one value for each predecessor, so a second edge needs its own block.
                if values and sum(other is target for other, _ in edges) > 1:
                    source = f"edge{len(detours)}"
                    detours.append(f"{source}: br label %{label}")
                    label = source
                scope.labels.setdefault(self.op, []).append(label)
                incoming[target].append((source, values))
        for block in blocks[1:]:
            for argument in block.args:
                scope.names[argument] = f"%v{next(self.numbers)}" if incoming[block] else "poison"

        for block in blocks:
            self.op = block.first_op or self.op
            self.emit(f"{labels[block]}:")
            for index, argument in enumerate(block.args if incoming[block] else ()):
                choices = (f"[{scope.name(v[index])}, %{source}]" for source, v in incoming[block])
                type = self.types(argument.type)
                self.emit(f"  {scope.names[argument]} = phi {type} {', '.join(choices)}")
            for op in self.visit(block):
                if op.name not in LITERALS:
                    self.instruction(op, scope)
        for detour in detours:
            self.emit(detour)

    def name_results(self, block: Block, scope: Scope) -> None:
        if block.is_empty:
            raise Untranslatable("a block without a terminator")
        spell = Speller(self.types).spell
        for op in self.visit(block):
            for result in op.results:
                if literal := LITERALS.get(op.name):
                    scope.names[result] = spell(literal(op), result.type)
                else:
                    scope.names[result] = f"%v{next(self.numbers)}"

    def instruction(self, op: Operation, scope: Scope) -> None:
        if op.name not in INSTRUCTIONS:
            raise self.not_lowered()
        translate, known = INSTRUCTIONS[op.name]
        refuse_others(op, known)
        result = f"{scope.names[op.results[0]]} = " if op.results else ""
        text = translate(scope, op)
        if scope.is_strict:
            text = strict_form(scope, op, text)
        line = self.line_table.attached_to(op) if self.line_table else ""
        self.emit(f"  {result}{text}{self.metadata.attached_to(op)}{line}")
