"""The `xomp` command: it picks the action, and turns every failure into a message and a status."""

import gc
import os
import signal
import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence
from types import FrameType

from xomp.backend.tools import ToolError, stop_tools
from xomp.cli.arguments import parse_arguments
from xomp.cli.commands import ACTIONS
from xomp.dialects import TRACEBACK_VARIABLE
from xomp.driver.launch import ENDING_SIGNALS, complain, drop_unwritten_output, report_signal

_FAILURE_STATUS = {"check": 2, "compare": 2}
"""For commands whose status 1 is a verdict on the program."""


class Interrupted(BaseException):
    """A signal, as an exception, so that scratch folders are removed on the way out."""


def _interrupt(number: int, frame: FrameType | None) -> None:
    stop_tools()
    raise Interrupted(number)


def main(words: Sequence[str] | None = None) -> int:
    try:
        parsed = parse_arguments(sys.argv[1:] if words is None else words)
    finally:
        drop_unwritten_output()
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    # IR lives until the end, so looking for garbage in it is wasted time, also at exit.
    gc.disable()
    try:
        status = ACTIONS[parsed.command](parsed)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except BrokenPipeError:
        return report_signal(parsed.command, signal.SIGPIPE)
    except Interrupted as interruption:
        return report_signal(parsed.command, interruption.args[0])
    except Exception as error:
        if os.environ.get(TRACEBACK_VARIABLE):
            traceback.print_exc()
        complain("\n".join((_describe(error, parsed), *getattr(error, "__notes__", ()))))
        return _FAILURE_STATUS.get(parsed.command, 1)
    finally:
        drop_unwritten_output()
        gc.freeze()


def _describe(error: Exception, parsed: Namespace) -> str:
    if isinstance(error, ToolError):
        return str(error)

    from xomp.dialects.diagnostics import CompileError, Place, internal_error

    if isinstance(error, CompileError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    summary = f"{type(error).__name__}: {error}".partition("\n")[0]
    plugins = {str(path) for path in getattr(parsed, "plugins", None) or ()}
    if isinstance(error, SyntaxError) and error.filename in plugins:
        return f"{error.filename}:{error.lineno}:{error.offset}: error: {error.msg}"
    for frame in reversed(frames):
        if frame.filename in plugins:
            return f"{frame.filename}:{frame.lineno}:{(frame.colno or 0) + 1}: error: {summary}"
    if isinstance(error, OSError):
        return f"{error.filename or 'xomp'}: error: {error.strerror or error}"
    return str(internal_error(error, Place(str(parsed.files[0]), 1, 1)))
