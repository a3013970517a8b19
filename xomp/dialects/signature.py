"""The syntax that `func.func` and `llvm.func` share: `@name(arguments) -> results attributes body`.

Unlike xDSL's, it keeps the attributes of a declaration's arguments and the locations of a
definition's.
"""

from collections.abc import Mapping, Sequence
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
    if location is not None and parser.parse_optional_attr_dict():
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
    for key, parameters in (("arg_attrs", inputs), ("res_attrs", outputs)):
        if any(parameter.attributes for parameter in parameters):
            entries[key] = ArrayAttr(DictionaryAttr(p.attributes) for p in parameters)
    if (attributes := parser.parse_optional_attr_dict_with_keyword(reserved)) is not None:
        entries.update(attributes.data)
    body = parser.parse_optional_region(arguments or None) or Region()
    is_variadic = len(inputs) < len(listed)
    return Function([p.type for p in inputs], is_variadic, [p.type for p in outputs], entries, body)


def _dictionaries(op: Operation, key: str, count: int) -> list[Mapping[str, Attribute]]:
    listed = op.properties.get(key)
    given = [entry.data for entry in listed] if isa(listed, ArrayAttr[DictionaryAttr]) else []
    return [*given, *[dict[str, Attribute]()] * (count - len(given))]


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
    res_attrs = _dictionaries(op, "res_attrs", len(outputs))

    def print_input(index: int) -> None:
        if entry is not None:
            printer.print_ssa_value(entry.args[index])
            printer.print_string(": ")
        printer.print_attribute(inputs[index])
        printer.print_op_attributes(arg_attrs[index])
        if entry is not None and printer.print_debuginfo:
            printer.print_string(" ")
            printer.print_attribute(entry.args[index].location)

    def print_output(index: int) -> None:
        printer.print_attribute(outputs[index])
        printer.print_op_attributes(res_attrs[index])

    with printer.in_parens():
        printer.print_list(range(len(inputs)), print_input)
        if is_variadic:
            printer.print_string(", ..." if inputs else "...")
    if outputs:
        bare = len(outputs) == 1 and not res_attrs[0] and not isinstance(outputs[0], FunctionType)
        with printer.delimited(*((" -> ", "") if bare else (" -> (", ")"))):
            printer.print_list(range(len(outputs)), print_output)
    printer.print_op_attributes(attributes, print_keyword=True)
    if entry is not None:
        printer.print_string(" ")
        printer.print_region(op.regions[0], False, False)
