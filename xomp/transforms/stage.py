"""A row of the `omp-lower` pipeline: a pass, named without importing it."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal, Protocol

from xdsl.passes import ModulePass

Device = Literal["cpu", "host", "cuda"]


class Options(Protocol):
    """The options of `omp-lower` that decide which stages run."""

    @property
    def device(self) -> Device: ...
    @property
    def optimize(self) -> bool: ...
    @property
    def check(self) -> bool: ...


@dataclass(frozen=True)
class Stage:
    name: str
    source: str
    """Where the pass is defined, as `package.module:Class`."""
    when: Callable[[Options], bool] = lambda options: True

    def load(self) -> type[ModulePass]:
        module, _, name = self.source.partition(":")
        return getattr(import_module(module), name)
