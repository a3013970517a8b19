"""Bytecode for the methods that `dataclasses` writes, which Python compiles anew in each process.

xDSL makes every attribute a dataclass, so that is a quarter of the time that its import takes.
"""

import dataclasses
import marshal
import sys
from collections.abc import Generator
from contextlib import contextmanager
from types import CodeType
from typing import Any

from xomp.driver import cache

_compiled: dict[str, CodeType] = {}


def _execute(text: str, *scopes: Any) -> None:
    if text not in _compiled:
        _compiled[text] = compile(text, "<string>", "exec")
    exec(_compiled[text], *scopes)


def compile_methods_once() -> None:
    dataclasses.exec = _execute  # pyright: ignore[reportAttributeAccessIssue]


@contextmanager
def methods_from_cache() -> Generator[None]:
    """For a command that a build runs once for each file."""
    key = cache.key_of(__name__, sys.version)
    if stored := cache.load(key):
        _compiled.update(marshal.loads(stored))
    known = len(_compiled)
    compile_methods_once()
    yield
    if len(_compiled) > known:
        cache.store(key, marshal.dumps(_compiled))
