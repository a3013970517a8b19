"""From MLIR text to a module and back, with errors that name a place in the text."""

import gc
import sys
from io import StringIO

from xdsl.context import Context
from xdsl.dialects.builtin import UNKNOWN_LOC, ModuleOp
from xdsl.ir import Operation
from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Input, Span

from xomp.dialects.context import make_context
from xomp.dialects.diagnostics import CompileError, Place
from xomp.dialects.omp.list_items import note_list_items
from xomp.dialects.text.limits import MAX_INPUT_BYTES, PYTHON_FRAMES
from xomp.dialects.text.operations import OperationParser
from xomp.dialects.verifier import verify_module

__all__ = ["parse_module", "print_module", "read_module", "verify_module"]


def _decode(source: str | bytes, filename: str) -> str:
    if len(source) > MAX_INPUT_BYTES:
        message = f"the input is larger than {MAX_INPUT_BYTES >> 20} MiB"
        raise ParseError(Span(0, 0, Input("", filename)), message)
    try:
        return (source if isinstance(source, str) else source.decode()).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        valid = error.object[: error.start].decode()
        span = Span(len(valid), len(valid), Input(valid, filename))
        raise ParseError(span, "the input is not UTF-8 text") from None


def parse_module(
    source: str | bytes, filename: str, context: Context, allow_implicit_module: bool = True
) -> ModuleOp:
    """Like `read_module`, but raises xDSL's `ParseError`, as `xdsl-opt` expects."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))
    text = _decode(source, filename)
    parser = OperationParser(context, text, filename)
    # Parsing makes many objects and no garbage, so collections would only cost time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        module = parser.parse_module(allow_implicit_module)
        if module.location is UNKNOWN_LOC:
            module.location = parser.location_at(0)
        if "omp.map.info" in text and " loc(" in text:
            note_list_items(module)
        return module
    except ParseError:
        raise
    except Exception as error:  # On bad input, the parsers of ops raise anything.
        span = Span(parser.tokens.previous_end, parser.tokens.previous_end, parser.tokens.input)
        reason = "brackets are nested too deeply" if isinstance(error, RecursionError) else error
        raise ParseError(span, str(reason) or "malformed input") from error
    finally:
        if was_collecting:
            gc.enable()


def read_module(text: str | bytes, filename: str, context: Context | None = None) -> ModuleOp:
    """Parse either syntax, without verifying. Raises `CompileError`."""
    if len(text) <= MAX_INPUT_BYTES and not text.strip():
        raise CompileError("the file is empty", Place(filename, 1, 1))
    try:
        return parse_module(text, filename, context or make_context())
    except ParseError as error:
        message = " ".join(error.msg.split())
        raise CompileError(message, Place(*error.span.get_location())) from error


def print_module(module: Operation, *, generic: bool = False, locations: bool = False) -> str:
    """Text that `read_module` and MLIR's tools read back to the same module."""
    from xomp.dialects.text.printer import LosslessPrinter

    output = StringIO()
    LosslessPrinter(output, print_generic_format=generic, print_debuginfo=locations).print_op(
        module
    )
    return output.getvalue() + "\n"
