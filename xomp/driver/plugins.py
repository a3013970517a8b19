"""Loading the Python files that `--plugin` names."""

import runpy
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from xdsl.ir import Dialect
from xdsl.passes import ModulePass

from xomp.backend.tools import ToolError
from xomp.dialects.context import DIALECTS
from xomp.driver.pipeline import STAGES
from xomp.transforms.runner import is_own

Registry = dict[str, Callable[[], type[ModulePass]]]


def load_plugins(paths: Sequence[Path]) -> Registry:
    """Gives their passes. Contexts made from now on have their dialects."""
    return {name: step for path in paths for name, step in _load(path).items()}


@cache
def _load(path: Path) -> Registry:
    if not path.is_file():
        raise ToolError.at(path, "no such file")
    # A plugin may import its neighbours.
    if (folder := str(path.parent.absolute())) not in sys.path:
        sys.path.append(folder)
    passes: Registry = {}
    for value in runpy.run_path(str(path), run_name=f"xomp_plugin_{path.stem}").values():
        if isinstance(value, Dialect):
            if not _is_known(value):
                DIALECTS[value.name] = lambda dialect=value: dialect
        elif isinstance(value, type) and issubclass(value, ModulePass) and hasattr(value, "name"):
            passes[value.name] = lambda step=value: step
            if value.name in STAGES.names and not is_own(value):
                STAGES.replace(value)
    return passes


def _is_known(dialect: Dialect) -> bool:
    """Whether a plugin has merely imported a dialect, which must not displace xomp's version."""
    parts = (*dialect.operations, *dialect.attributes)
    return all(part.__module__.partition(".")[0] in ("xdsl", "xomp") for part in parts)
