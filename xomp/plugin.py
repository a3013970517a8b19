"""The entry point through which xDSL's tools find xomp.

xDSL refuses a plugin that registers a name that it has itself. All entry points are loaded before
they are merged, though, so this module replaces xDSL's own entries for the dialects that xomp
defines or completes, and for the `mlir` front end and target.

With `XOMP_PLUGIN=0` in the environment it does nothing, and xDSL is as if xomp were not installed.
"""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

from xdsl.universe import XDSL_UNIVERSE, Universe

from xomp.dialects.context import DIALECTS
from xomp.options import FORTRAN_SUFFIXES, IR_SUFFIXES
from xomp.transforms.pipeline import PASSES


def _lazily(module: str, name: str) -> Callable[[], Any]:
    return lambda: getattr(import_module(module), name)


def _frontend(suffix: str) -> Callable[[], Any]:
    return lambda: import_module("xomp.xdsl_opt").frontend_for(suffix)


def _install() -> Universe:
    XDSL_UNIVERSE.all_dialects.update(DIALECTS)
    XDSL_UNIVERSE.all_targets["mlir"] = _lazily("xomp.dialects.text.printer", "LosslessTarget")
    del XDSL_UNIVERSE.all_frontends["mlir"]
    suffixes = [suffix.removeprefix(".") for suffix in (*IR_SUFFIXES, *FORTRAN_SUFFIXES)]
    return Universe(
        all_passes=PASSES,
        all_targets={"llvm-ir": _lazily("xomp.xdsl_opt", "LLVMTextTarget")},
        all_frontends={name: _frontend(name) for s in suffixes for name in (s, s.upper())},
    )


UNIVERSE = Universe() if os.environ.get("XOMP_PLUGIN") == "0" else _install()
