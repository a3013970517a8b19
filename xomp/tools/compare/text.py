"""A comparison as a table, and then the verdict."""

import difflib
from collections.abc import Iterator
from itertools import islice

from xomp.tools.compare.measure import Comparison, Costs

_DIFFERENCE_LINES = 20


def as_text(result: Comparison) -> str:
    return "\n".join((*_table(result), *_verdict(result)))


def _figures(costs: Costs | None, digits: int) -> dict[str, object]:
    if costs is None:
        return dict.fromkeys(_figures(Costs(), digits), "-")
    return {
        "seconds": f"{costs.seconds.best:.{digits}f}",
        "bytes to device": costs.bytes_to_device,
        "bytes from device": costs.bytes_from_device,
        "transfers": costs.transfers,
        "launches": costs.launches,
        "spread of seconds": f"{costs.seconds.spread:.{digits}f}",
    }


def _rows(before: Costs | None, after: Costs | None, digits: int, indent: str) -> Iterator[str]:
    theirs = _figures(after, digits)
    for name, figure in _figures(before, digits).items():
        yield _row(indent + name, figure, theirs[name])


def _row(name: str, before: object, after: object) -> str:
    return f"{name:20}{before!s:>12}{after!s:>14}"


def _table(result: Comparison) -> Iterator[str]:
    before, after = result.baseline, result.pipeline
    yield _row("", "baseline", "pipeline")
    yield _row("exit status", before.status, after.status)
    yield from _rows(before.total, after.total, 3, "")
    for place in before.kernels | after.kernels:
        yield f"kernel at {place}"
        yield from _rows(before.kernels.get(place), after.kernels.get(place), 6, "  ")


def _verdict(result: Comparison) -> Iterator[str]:
    if not result.changed:
        yield "the pipeline changed nothing: both programs have the same IR"
    if result.verdict == "both failed":
        yield "both runs failed, so their outputs show nothing"
    elif result.differing_seeds:
        seeds = ", ".join(str(each.seed) for each in result.differing_seeds)
        yield f"outputs differ in the interpreter, with --seed {seeds}"
        yield from _difference(
            result.differing_seeds[0].baseline, result.differing_seeds[0].pipeline
        )
        return
    else:
        swept = f", also at {result.seeds} seeds" if result.seeds else ""
        yield f"outputs agree{swept}" if result.verdict == "agree" else "outputs differ"
    yield from _difference(result.baseline.output, result.pipeline.output)


def _difference(before: str, after: str) -> Iterator[str]:
    lines = before.splitlines(), after.splitlines()
    difference = difflib.unified_diff(*lines, "baseline", "pipeline", n=0, lineterm="")
    return islice(difference, _DIFFERENCE_LINES)
