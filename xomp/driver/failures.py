"""The message for any exception that ends a compilation."""

import os
import traceback
from collections.abc import Iterable
from pathlib import Path

from xomp.backend.tools import ToolError
from xomp.dialects import TRACEBACK_VARIABLE


def describe(error: Exception, source: str, plugins: Iterable[Path] = ()) -> str:
    if os.environ.get(TRACEBACK_VARIABLE):
        traceback.print_exception(error)
    return "\n".join((_message(error, source, plugins), *getattr(error, "__notes__", ())))


def _message(error: Exception, source: str, plugins: Iterable[Path]) -> str:
    if isinstance(error, ToolError):
        return str(error)

    from xomp.dialects.diagnostics import CompileError, Place, internal_error

    if isinstance(error, CompileError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    summary = f"{type(error).__name__}: {error}".partition("\n")[0]
    theirs = {str(path) for plugin in plugins for path in (plugin, plugin.absolute())}
    if isinstance(error, SyntaxError) and error.filename in theirs:
        return f"{error.filename}:{error.lineno}:{error.offset}: error: {error.msg}"
    for frame in reversed(frames):
        if frame.filename in theirs:
            return f"{frame.filename}:{frame.lineno}:{(frame.colno or 0) + 1}: error: {summary}"
    if isinstance(error, OSError):
        return f"{error.filename or 'xomp'}: error: {error.strerror or error}"
    return str(internal_error(error, Place(source, 1, 1)))
