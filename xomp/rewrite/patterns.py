"""Rewrite patterns that keep source locations, and a driver that applies each once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar, get_type_hints

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

_Op = TypeVar("_Op", bound=Operation)


@dataclass(frozen=True)
class Pattern(RewritePattern, Generic[_Op]):
    """An ordinary xDSL pattern. The ops that it inserts take the location of the one it matched."""

    matches: Any
    """An op class, or a union of them."""
    rewrite: Callable[[_Op, PatternRewriter], None]

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if not isinstance(op, self.matches):
            return

        def locate(inserted: Operation) -> None:
            for each in inserted.walk():
                if isinstance(each.location, UnknownLoc):
                    each.location = op.location

        rewriter.operation_insertion_handler.append(locate)
        try:
            self.rewrite(op, rewriter)  # pyright: ignore[reportArgumentType]
        finally:
            rewriter.operation_insertion_handler.remove(locate)


def pattern(rewrite: Callable[[_Op, PatternRewriter], None]) -> Pattern[_Op]:
    """Makes a function a pattern for the ops of the type of its first parameter."""
    return Pattern(next(iter(get_type_hints(rewrite).values())), rewrite)


def apply_patterns(root: Operation, patterns: Iterable[Pattern[Any]]) -> None:
    """Offers each op that is under `root` now to the patterns, in order, outer ops first.

    Unlike xDSL's walker it does not come back to new ops, so one walk serves a whole table.
    """
    table = tuple(patterns)

    @cache
    def patterns_for(kind: type[Operation]) -> list[Pattern[Any]]:
        return [each for each in table if issubclass(kind, each.matches)]

    for op in [op for op in root.walk() if patterns_for(type(op))]:
        for each in patterns_for(type(op)):
            if root.is_ancestor(op) and op.parent is not None:
                each.match_and_rewrite(op, PatternRewriter(op))
