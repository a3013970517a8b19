"""The entry point through which xDSL's tools find xomp.

xDSL refuses a plugin that registers a name that it has itself. All entry points are loaded before
they are merged, though, so this module replaces xDSL's own entries for the dialects that xomp
defines or completes, and for the `mlir` front end and target. In `xdsl-opt`, it also prints
the errors of bad input without a traceback, and keeps `-o` from replacing a source.

With `XOMP_PLUGIN=0` in the environment it does nothing, and xDSL is as if xomp were not installed.
"""

import os
import sys
import traceback
from argparse import ArgumentError, ArgumentParser
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import TracebackType
from typing import Any

from xdsl.universe import XDSL_UNIVERSE, Universe
from xdsl.utils.exceptions import DiagnosticException, ParseError

from xomp.backend.tools import ToolError
from xomp.dialects import TRACEBACK_VARIABLE
from xomp.dialects.context import DIALECTS
from xomp.dialects.diagnostics import CompileError, place_of_failure
from xomp.driver.launch import complain, drop_unwritten_output
from xomp.driver.options import FORTRAN_SUFFIXES, IR_SUFFIXES, Options
from xomp.driver.outputs import TEXT_SUFFIXES, check_output
from xomp.driver.pipeline import PASSES


def _lazily(module: str, name: str) -> Callable[[], Any]:
    return lambda: getattr(import_module(module), name)


def _frontend(suffix: str) -> Callable[[], Any]:
    return lambda: import_module("xomp.tools.xdsl_opt").frontend_for(suffix)


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Bad input is no fault of Python code, so its message comes without a traceback."""
    if isinstance(error, BrokenPipeError):
        drop_unwritten_output()
    elif isinstance(error, OSError):
        complain(f"{error.filename or 'xdsl-opt'}: error: {error.strerror or error}")
        drop_unwritten_output()
    elif isinstance(error, CompileError):
        print(error, file=sys.stderr)
    elif isinstance(error, DiagnosticException | ParseError):
        if isinstance(error, DiagnosticException) and (place := place_of_failure(error)):
            print(f"{place}: error: ", end="", file=sys.stderr)
        sys.stderr.writelines(traceback.format_exception_only(error))
    else:
        sys.__excepthook__(kind, error, trace)


def _protect_sources(words: list[str]) -> None:
    """`xdsl-opt` empties its output before it reads its input. It may replace other IR."""
    parser = ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("-o", "--output-file", type=Path)
    try:
        parsed, others = parser.parse_known_args(words)
        if parsed.output_file:
            files = [Path(word) for word in others if os.path.isfile(word)]
            check_output(parsed.output_file, files, Options(), TEXT_SUFFIXES)
    except (ArgumentError, ToolError) as error:
        raise SystemExit(str(error)) from None


def _install() -> Universe:
    if Path(sys.argv[0]).name == "xdsl-opt":
        _protect_sources(sys.argv[1:])
        if not os.environ.get(TRACEBACK_VARIABLE):
            sys.excepthook = _report
    XDSL_UNIVERSE.all_dialects.update(DIALECTS)
    XDSL_UNIVERSE.all_targets["mlir"] = _lazily("xomp.dialects.text.printer", "LosslessTarget")
    del XDSL_UNIVERSE.all_frontends["mlir"]
    suffixes = [suffix.removeprefix(".") for suffix in (*IR_SUFFIXES, *FORTRAN_SUFFIXES)]
    return Universe(
        all_passes=PASSES,
        all_targets={"llvm-ir": _lazily("xomp.tools.xdsl_opt", "LLVMTextTarget")},
        all_frontends={name: _frontend(name) for s in suffixes for name in (s, s.upper())},
    )


UNIVERSE = Universe() if os.environ.get("XOMP_PLUGIN") == "0" else _install()
