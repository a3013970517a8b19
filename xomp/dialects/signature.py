"""The syntax that `func.func` and `llvm.func` share: `@name(arguments) -> results attributes body`.

Unlike xDSL's, it keeps the attributes of a declaration's arguments and the locations of a
definition's.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.ir import Attribute, Operation, Region
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.hints import isa

SHOWN = ("sym_name", "function_type", "arg_attrs", "res_attrs")
"""The properties that this syntax spells outside the attribute dictionary."""


class Function(NamedTuple):
    inputs: list[Attribute]
    is_variadic: bool
    outputs: list[Attribute]
    entries: dict[str, Attribute]
    """The name, the argument and result attributes, and the attribute dictionary."""
    body: Region


class _Parameter(NamedTuple):
    type: Attribute
    attributes: dict[str, Attribute]
    argument: Parser.Argument | None = None


def _parse_input(parser: Parser) -> _Parameter:
    argument = parser.parse_optional_argument()
    if argument is not None:
        type_ = argument.type
    else:
        type_ = parser.expect(parser.parse_optional_type, "Expected argument or type")
    attributes = parser.parse_optional_attr_dict()
    location = parser.parse_optional_location()
    if location is not None and parser.parse_optional_punctuation("{"):
        parser.raise_error("Expected function argument attributes before location.")
    if argument is not None:
        argument.location = location
    return _Parameter(type_, attributes, argument)


def _parse_outputs(parser: Parser) -> list[_Parameter]:
    if not parser.parse_optional_punctuation("->"):
        return []
    outputs = parser.parse_optional_comma_separated_list(
        parser.Delimiter.PAREN,
        lambda: _Parameter(parser.parse_type(), parser.parse_optional_attr_dict()),
    )
    return [_Parameter(parser.parse_type(), {})] if outputs is None else outputs


def parse_result_types(parser: Parser) -> list[Attribute]:
    """Parse an optional `-> type` or `-> (types)`."""
    return [output.type for output in _parse_outputs(parser)]


def _parameter_attributes(
    inputs: list[_Parameter], outputs: list[_Parameter]
) -> dict[str, Attribute]:
    return {
        key: ArrayAttr(DictionaryAttr(parameter.attributes) for parameter in parameters)
        for key, parameters in (("arg_attrs", inputs), ("res_attrs", outputs))
        if any(parameter.attributes for parameter in parameters)
    }


def parse_call_type(
    parser: Parser,
) -> tuple[list[Attribute], list[Attribute], dict[str, Attribute]]:
    """Parse a function type in which each type may have attributes, and give those last."""
    inputs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, lambda: _parse_input(parser))
    outputs = _parse_outputs(parser)
    attributes = _parameter_attributes(inputs, outputs)
    return [p.type for p in inputs], [p.type for p in outputs], attributes


def parse_function(parser: Parser, reserved: Sequence[str], allow_variadic: bool) -> Function:
    entries: dict[str, Attribute] = {"sym_name": parser.parse_symbol_name()}
    listed = parser.parse_comma_separated_list(
        parser.Delimiter.PAREN,
        lambda: (
            None
            if allow_variadic and parser.parse_optional_characters("...")
            else _parse_input(parser)
        ),
    )
    if any(parameter is None for parameter in listed[:-1]):
        parser.raise_error("`...` must be the last argument")
    inputs = [parameter for parameter in listed if parameter is not None]
    arguments = [parameter.argument for parameter in inputs if parameter.argument is not None]
    if 0 < len(arguments) < len(inputs):
        parser.raise_error("Expected all arguments to be named or all arguments to be unnamed.")
    outputs = _parse_outputs(parser)
    entries |= _parameter_attributes(inputs, outputs)
    if (attributes := parser.parse_optional_attr_dict_with_keyword(reserved)) is not None:
        entries.update(attributes.data)
    body = parser.parse_optional_region(arguments or None) or Region()
    is_variadic = len(inputs) < len(listed)
    return Function([p.type for p in inputs], is_variadic, [p.type for p in outputs], entries, body)


def _dictionaries(op: Operation, key: str, count: int) -> list[Mapping[str, Attribute]]:
    listed = op.properties.get(key)
    given = [entry.data for entry in listed] if isa(listed, ArrayAttr[DictionaryAttr]) else []
    return [*given, *[dict[str, Attribute]()] * (count - len(given))]


def _print_parameter(
    printer: Printer, parameter: tuple[Attribute, Mapping[str, Attribute]]
) -> None:
    printer.print_attribute(parameter[0])
    printer.print_op_attributes(parameter[1])


def _print_outputs(printer: Printer, op: Operation, outputs: Sequence[Attribute]) -> None:
    res_attrs = _dictionaries(op, "res_attrs", len(outputs))
    bare = len(outputs) == 1 and not res_attrs[0] and not isinstance(outputs[0], FunctionType)
    with printer.delimited(*((" -> ", "") if bare else (" -> (", ")"))):
        printer.print_list(
            zip(outputs, res_attrs, strict=False), partial(_print_parameter, printer)
        )


def print_call_type(printer: Printer, op: Operation, inputs: Sequence[Attribute]) -> None:
    arg_attrs = _dictionaries(op, "arg_attrs", len(inputs))
    with printer.in_parens():
        printer.print_list(zip(inputs, arg_attrs, strict=False), partial(_print_parameter, printer))
    _print_outputs(printer, op, op.result_types)


def print_function(
    printer: Printer,
    op: Operation,
    inputs: Sequence[Attribute],
    outputs: Sequence[Attribute],
    attributes: Mapping[str, Attribute],
    is_variadic: bool = False,
) -> None:
    """Print what follows a function's name."""
    entry = op.regions[0].first_block
    arg_attrs = _dictionaries(op, "arg_attrs", len(inputs))

    def print_input(index: int) -> None:
        if entry is not None:
            printer.print_ssa_value(entry.args[index])
            printer.print_string(": ")
        _print_parameter(printer, (inputs[index], arg_attrs[index]))
        if entry is not None and printer.print_debuginfo:
            printer.print_string(" ")
            printer.print_attribute(entry.args[index].location)

    with printer.in_parens():
        printer.print_list(range(len(inputs)), print_input)
        if is_variadic:
            printer.print_string(", ..." if inputs else "...")
    if outputs:
        _print_outputs(printer, op, outputs)
    printer.print_op_attributes(attributes, print_keyword=True)
    if entry is not None:
        printer.print_string(" ")
        printer.print_region(op.regions[0], False, False)
