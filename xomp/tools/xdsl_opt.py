"""The front ends and the target that xomp gives to `xdsl-opt`."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import ModuleOp
from xdsl.frontend.mlir import MLIRFrontend
from xdsl.parser import Parser
from xdsl.utils.exceptions import DiagnosticException, ParseError
from xdsl.utils.frontend import Frontend
from xdsl.utils.target import Target

from xomp.dialects.reader import parse_module
from xomp.dialects.text.limits import MAX_INPUT_BYTES
from xomp.driver.options import IR_SUFFIXES, Options

_GENERIC_HLFIR = re.compile(rb'"hlfir\.\w+"\(')
_MADE_BY_FLANG = b"fir.defaultkind"


@dataclass(frozen=True)
class IRFrontend(MLIRFrontend):
    def parse(self, ctx: Context, input: IO[bytes], input_name: str = "input") -> ModuleOp:
        source = input.read(MAX_INPUT_BYTES + 1)
        if _GENERIC_HLFIR.search(source) and _MADE_BY_FLANG not in source:
            # xDSL's `hlfir` is built on its own `fir`, which xomp has replaced.
            original = Context(ctx.allow_unregistered)
            for name, factory in get_all_dialects().items():
                original.register_dialect(name, factory)
            with suppress(ParseError):
                return Parser(original, source, input_name).parse_module()
        try:
            return parse_module(source, input_name, ctx, not self.no_implicit_module)
        except ParseError as error:
            # `--verify-diagnostics` expects a check that fails while parsing to be raised as it is.
            if isinstance(cause := error.__cause__, DiagnosticException):
                raise cause from None
            raise


@dataclass(frozen=True)
class FortranFrontend(Frontend):
    level: int = 0
    """Flang's optimisation level: `-f 'f90{level=2}'`."""

    def parse(self, ctx: Context, input: IO[bytes], input_name: str) -> ModuleOp:
        from xomp.backend.tools import ToolError
        from xomp.dialects.diagnostics import CompileError
        from xomp.frontend.emit import emit_fir
        from xomp.frontend.load import load

        with TemporaryDirectory() as folder:
            source = Path(input_name)
            if input_name == "stdin":
                source = Path(folder, f"stdin.{self.name}")
                source.write_bytes(input.read())
            try:
                (emitted,) = emit_fir([source], Options(level=self.level))
                return load(emitted, input_name, ctx, trim=False)
            except (ToolError, CompileError) as error:
                raise SystemExit(str(error)) from None


def frontend_for(suffix: str) -> type[Frontend]:
    """xDSL picks a front end by its name, which is the file's suffix."""
    base = IRFrontend if f".{suffix.lower()}" in IR_SUFFIXES else FortranFrontend
    return cast(type[Frontend], type(base.__name__, (base,), {"name": suffix}))


@dataclass(frozen=True)
class LLVMTextTarget(Target):
    name = "llvm-ir"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        from xomp.backend.llvm_text import print_llvm_text

        print_llvm_text(module, output)
