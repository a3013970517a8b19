"""Structured control flow. Loops include their upper bound, as Fortran does."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, TypeVar, cast

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    IndexType,
    UnitAttr,
    i1,
    i32,
)
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    lazy_traits_def,
    operand_def,
    opt_prop_def,
    region_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import (
    HasParent,
    IsTerminator,
    NoTerminator,
    Pure,
    RecursivelySpeculatable,
    RecursiveMemoryEffect,
    ReturnLike,
    SingleBlockImplicitTerminator,
)

from .attributes import (
    ReduceAttr,
)
from .base import (
    SEGMENTED,
    FIROp,
)
from .constraints import (
    SYMBOLS,
    Numbers,
    require,
)
from .syntax import Parts, parse_types, print_operands, print_types

_Label = TypeVar("_Label")


@irdl_op_definition
class ResultOp(FIROp):
    """Ends a branch of `fir.if` or an iteration of a loop."""

    name = "fir.result"

    values = var_operand_def()

    traits = lazy_traits_def(
        lambda: (Pure(), IsTerminator(), ReturnLike(), HasParent(IfOp, DoLoopOp, IterWhileOp))
    )
    SYNTAX: ClassVar[str] = "($values^ `:` type($values))? attr-dict"


def _types(values: Iterable[SSAValue]) -> list[Attribute]:
    return [value.type for value in values]


def _parse_result_types(parser: Parser) -> Sequence[Attribute]:
    """Read `-> type` or `-> (types)`, if it is there."""
    if not parser.parse_optional_punctuation("->"):
        return []
    types = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
    return [parser.parse_type()] if types is None else types


def _print_result_types(printer: Printer, results: Sequence[SSAValue]) -> None:
    if results:
        with printer.delimited(" -> (", ")"):
            print_types(printer, results)


def _parse_argument(parser: Parser, parts: Parts, type_: Attribute) -> None:
    argument = parser.parse_argument(expect_type=False).resolve(type_)
    parts.arguments = [*(parts.arguments or ()), argument]


class _StructuredOp(FIROp):
    res = var_result_def()

    traits = traits_def(
        SingleBlockImplicitTerminator(ResultOp), RecursiveMemoryEffect(), RecursivelySpeculatable()
    )

    def verify_(self) -> None:
        for region in self.regions:
            for block in region.blocks:
                given = cast(Operation, block.last_op).operand_types
                require(given == self.result_types, "fir.result must give the op's result types")


@irdl_op_definition
class IfOp(_StructuredOp):
    """IF, with results if both branches give them."""

    name = "fir.if"

    condition = operand_def(i1)
    region_weights = opt_prop_def(Numbers(i32))
    thenRegion = region_def("single_block")
    elseRegion = region_def()

    SYNTAX: ClassVar[str] = (
        "$condition (`weights` `(` $region_weights^ `)`)? custom<results>()"
        "$thenRegion (`else` $elseRegion^)? attr-dict"
    )

    @classmethod
    def parse_results(cls, parser: Parser, parts: Parts) -> None:
        parts.types["res"] = _parse_result_types(parser)

    def print_results(self, printer: Printer) -> None:
        _print_result_types(printer, self.res)

    def verify_(self) -> None:
        super().verify_()
        require(self.elseRegion.first_block or not self.res, "needs an else to give results")
        blocks = (*self.thenRegion.blocks, *self.elseRegion.blocks)
        require(not any(block.args for block in blocks), "its regions take no arguments")


class _CountedLoopOp(_StructuredOp):
    """A loop that carries values. With `finalValue`, its first result is the index's last value."""

    finalValue = opt_prop_def(UnitAttr)
    region = region_def("single_block")

    @property
    def induction_variable(self) -> BlockArgument:
        return self.region.block.args[0]

    @classmethod
    def parse_index(cls, parser: Parser, parts: Parts) -> None:
        _parse_argument(parser, parts, IndexType())

    @classmethod
    def _parse_carried(cls, parser: Parser, parts: Parts, leading: Sequence[Attribute]) -> None:
        """Read `iter_args(%a = %b) -> (types)`. The results start with `leading`, unspelled."""

        def assignment() -> Parser.UnresolvedArgument:
            argument = parser.parse_argument(expect_type=False)
            parser.parse_punctuation("=")
            parts.operands["initArgs"].append(parser.parse_unresolved_operand())
            return argument

        arguments: list[Parser.UnresolvedArgument] = []
        if parser.parse_optional_keyword("iter_args"):
            arguments = parser.parse_comma_separated_list(parser.Delimiter.PAREN, assignment)
        types = _parse_result_types(parser)
        if len(types) == len(arguments):
            types = [*leading, *types]
        else:
            require(len(types) == 1 + len(leading) + len(arguments), "wrong number of result types")
            parts.entries["finalValue"] = UnitAttr()
        carried = types[len(types) - len(arguments) :]
        parts.types |= {"res": types, "initArgs": carried}
        resolved = map(Parser.UnresolvedArgument.resolve, arguments, carried)
        parts.arguments = [*(parts.arguments or ()), *resolved]

    def _print_iter_args(self, printer: Printer, initial: Sequence[SSAValue]) -> None:
        def assignment(pair: tuple[SSAValue, SSAValue]) -> None:
            printer.print_list(pair, printer.print_ssa_value, " = ")

        if initial:
            arguments = self.region.block.args[-len(initial) :]
            with printer.delimited(" iter_args(", ")"):
                printer.print_list(zip(arguments, initial, strict=True), assignment)

    def _verify_carried(self, initial: Sequence[SSAValue]) -> None:
        arguments = [IndexType(), *_types(initial)]
        require(_types(self.region.block.args) == arguments, "its body has the wrong arguments")
        results = arguments if self.finalValue else arguments[1:]
        require(_types(self.res) == results, "its results must be the values that it carries")


@irdl_op_definition
class DoLoopOp(_CountedLoopOp):
    """DO: `fir.do_loop %i = %first to %last step %step`."""

    name = "fir.do_loop"

    lowerBound = operand_def(IndexType())
    upperBound = operand_def(IndexType())
    step = operand_def(IndexType())
    reduceOperands = var_operand_def()
    initArgs = var_operand_def()
    unordered = opt_prop_def(UnitAttr)
    reduceAttrs = opt_prop_def(ArrayAttr[ReduceAttr])
    loopAnnotation = opt_prop_def(Attribute)

    irdl_options = SEGMENTED
    SYNTAX: ClassVar[str] = (
        "custom<index>() `=` $lowerBound `to` $upperBound `step` $step (`unordered` $unordered^)?"
        "custom<reductions>($reduceAttrs) custom<carried>($finalValue)"
        "attr-dict-with-keyword body($region)"
    )

    def print_index(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_ssa_value(self.induction_variable)

    @classmethod
    def parse_reductions(cls, parser: Parser, parts: Parts) -> None:
        def reduction() -> Attribute:
            operator = parser.parse_attribute()
            parser.parse_punctuation("->")
            variable = parser.parse_unresolved_operand()
            parser.parse_punctuation(":")
            parts.add_operand("reduceOperands", variable, parser.parse_type())
            return operator

        if parser.parse_optional_keyword("reduce"):
            operators = parser.parse_comma_separated_list(parser.Delimiter.PAREN, reduction)
            parts.entries["reduceAttrs"] = ArrayAttr(operators)

    def print_reductions(self, printer: Printer) -> None:
        def reduction(pair: tuple[Attribute, SSAValue]) -> None:
            operator, variable = pair
            printer.print_string(f"{operator} -> ")
            printer.print_ssa_value(variable)
            printer.print_string(f" : {variable.type}")

        if self.reduceAttrs:
            with printer.delimited(" reduce(", ")"):
                printer.print_list(
                    zip(self.reduceAttrs, self.reduceOperands, strict=True), reduction
                )

    @classmethod
    def parse_carried(cls, parser: Parser, parts: Parts) -> None:
        cls._parse_carried(parser, parts, ())

    def print_carried(self, printer: Printer) -> None:
        self._print_iter_args(printer, self.initArgs)
        if self.initArgs:
            _print_result_types(printer, self.res)
        elif self.finalValue:
            printer.print_string(" -> index")

    def verify_(self) -> None:
        self._verify_carried(self.initArgs)
        super().verify_()
        require(not (self.unordered and self.finalValue), "an unordered loop has no final value")
        operators = self.reduceAttrs or ()
        require(len(operators) == len(self.reduceOperands), "needs an operator for each reduction")


@irdl_op_definition
class IterWhileOp(_CountedLoopOp):
    """A DO that also stops when the first value that it carries is false."""

    name = "fir.iterate_while"

    lowerBound = operand_def(IndexType())
    upperBound = operand_def(IndexType())
    step = operand_def(IndexType())
    iterateIn = operand_def(i1)
    initArgs = var_operand_def()

    SYNTAX: ClassVar[str] = (
        "` ` `(` custom<index>() `=` $lowerBound `to` $upperBound `step` $step `)`"
        "`and` ` ` `(` custom<flag>() `=` $iterateIn `)` custom<carried>($finalValue)"
        "attr-dict-with-keyword body($region)"
    )

    def print_index(self, printer: Printer) -> None:
        printer.print_ssa_value(self.induction_variable)

    @classmethod
    def parse_flag(cls, parser: Parser, parts: Parts) -> None:
        _parse_argument(parser, parts, i1)

    def print_flag(self, printer: Printer) -> None:
        printer.print_ssa_value(self.region.block.args[1])

    @classmethod
    def parse_carried(cls, parser: Parser, parts: Parts) -> None:
        cls._parse_carried(parser, parts, (i1,))

    def print_carried(self, printer: Printer) -> None:
        self._print_iter_args(printer, self.initArgs)
        _print_result_types(printer, self.res if self.finalValue else self.res[1:])

    def verify_(self) -> None:
        self._verify_carried((self.iterateIn, *self.initArgs))
        super().verify_()


@irdl_op_definition
class DoConcurrentOp(FIROp):
    """DO CONCURRENT: the storage of its indices, and then a `fir.do_concurrent.loop`."""

    name = "fir.do_concurrent"

    region = region_def("single_block")

    SYNTAX: ClassVar[str] = "$region attr-dict"

    def verify_(self) -> None:
        loop = self.region.block.last_op
        require(isinstance(loop, DoConcurrentLoopOp), "must end with fir.do_concurrent.loop")


@irdl_op_definition
class DoConcurrentLoopOp(FIROp):
    """A nest of unordered loops. Its body takes the indices, the locals, then the reductions."""

    name = "fir.do_concurrent.loop"

    lowerBound = var_operand_def(IndexType())
    upperBound = var_operand_def(IndexType())
    step = var_operand_def(IndexType())
    local_vars = var_operand_def()
    reduce_vars = var_operand_def()
    loopAnnotation = opt_prop_def(Attribute)
    local_syms = opt_prop_def(SYMBOLS)
    reduce_byref = opt_prop_def(Numbers(i1))
    reduce_syms = opt_prop_def(SYMBOLS)
    reduce_attrs = opt_prop_def(ArrayAttr[ReduceAttr])
    region = region_def("single_block")

    irdl_options = SEGMENTED
    traits = traits_def(IsTerminator(), NoTerminator(), HasParent(DoConcurrentOp))
    SYNTAX: ClassVar[str] = (
        "` ` `(` custom<indices>() `)` `=` `(` $lowerBound `)` `to` ` ` `(` $upperBound `)`"
        "`step` ` ` `(` $step `)` custom<locals>($local_syms)"
        "custom<reductions>($reduce_byref, $reduce_syms, $reduce_attrs) body($region) attr-dict"
    )

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.region.block.args[: len(self.step)]

    @property
    def local_arguments(self) -> Sequence[BlockArgument]:
        return self.region.block.args[len(self.step) :][: len(self.local_vars)]

    @property
    def reduce_arguments(self) -> Sequence[BlockArgument]:
        return self.region.block.args[len(self.step) + len(self.local_vars) :]

    @classmethod
    def parse_indices(cls, parser: Parser, parts: Parts) -> None:
        parser.parse_comma_separated_list(
            parser.Delimiter.NONE, lambda: _parse_argument(parser, parts, IndexType())
        )

    def print_indices(self, printer: Printer) -> None:
        print_operands(printer, self.induction_variables)

    @classmethod
    def parse_locals(cls, parser: Parser, parts: Parts) -> None:
        if parser.parse_optional_keyword("local"):
            symbols = _parse_bindings(parser, parts, "local_vars", parser.parse_attribute)
            parts.entries["local_syms"] = ArrayAttr(symbols)

    def print_locals(self, printer: Printer) -> None:
        labels = map(str, self.local_syms or ())
        _print_bindings(printer, "local", labels, self.local_vars, self.local_arguments)

    @classmethod
    def parse_reductions(cls, parser: Parser, parts: Parts) -> None:
        def label() -> tuple[bool, Attribute, Attribute]:
            byref = parser.parse_optional_keyword("byref") is not None
            return byref, parser.parse_attribute(), parser.parse_attribute()

        if parser.parse_optional_keyword("reduce"):
            labels = _parse_bindings(parser, parts, "reduce_vars", label)
            byref, symbols, operators = zip(*labels, strict=True)
            parts.entries["reduce_byref"] = DenseArrayBase.from_list(i1, byref)
            parts.entries["reduce_syms"] = ArrayAttr(symbols)
            parts.entries["reduce_attrs"] = ArrayAttr(operators)

    def _reduction_columns(self) -> tuple[Sequence[object], ...]:
        byref = self.reduce_byref.get_values() if self.reduce_byref else [0] * len(self.reduce_vars)
        return byref, tuple(self.reduce_syms or ()), tuple(self.reduce_attrs or ())

    def print_reductions(self, printer: Printer) -> None:
        labels = (
            f"{'byref ' if byref else ''}{symbol} {operator}"
            for byref, symbol, operator in zip(*self._reduction_columns(), strict=True)
        )
        _print_bindings(printer, "reduce", labels, self.reduce_vars, self.reduce_arguments)

    def verify_(self) -> None:
        rank = len(self.step)
        require(0 < rank == len(self.lowerBound) == len(self.upperBound), "needs whole ranges")
        require(len(self.local_syms or ()) == len(self.local_vars), "needs a symbol for each local")
        described = {len(column) for column in self._reduction_columns()}
        require(described == {len(self.reduce_vars)}, "each reduction needs a symbol and operator")
        arguments = _types((*self.step, *self.local_vars, *self.reduce_vars))
        require(_types(self.region.block.args) == arguments, "its body has the wrong arguments")


def _parse_bindings(
    parser: Parser, parts: Parts, name: str, parse_label: Callable[[], _Label]
) -> list[_Label]:
    """Read `(label %outer -> %inner, ... : types)`, and return the labels."""

    def binding() -> tuple[_Label, Parser.UnresolvedArgument]:
        label = parse_label()
        parts.operands[name].append(parser.parse_unresolved_operand())
        parser.parse_punctuation("->")
        return label, parser.parse_argument(expect_type=False)

    with parser.in_parens():
        bindings = parser.parse_comma_separated_list(parser.Delimiter.NONE, binding)
        parser.parse_punctuation(":")
        types = parts.types[name] = parse_types(parser)
    require(len(types) == len(bindings), "expected a type for each variable")
    inner = (argument.resolve(t) for (_, argument), t in zip(bindings, types, strict=True))
    parts.arguments = [*(parts.arguments or ()), *inner]
    return [label for label, _ in bindings]


def _print_bindings(
    printer: Printer,
    keyword: str,
    labels: Iterable[str],
    outer: Sequence[SSAValue],
    inner: Sequence[SSAValue],
) -> None:
    def binding(row: tuple[str, SSAValue, SSAValue]) -> None:
        printer.print_string(f"{row[0]} ")
        printer.print_list(row[1:], printer.print_ssa_value, " -> ")

    if outer:
        with printer.delimited(f" {keyword}(", ")"):
            printer.print_list(zip(labels, outer, inner, strict=True), binding)
            printer.print_string(" : ")
            print_types(printer, outer)
