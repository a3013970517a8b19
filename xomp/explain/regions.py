"""What there is to say about each target region."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from xomp.dialects import omp
from xomp.dialects.diagnostics import place_of
from xomp.dialects.reader import verify_module
from xomp.driver.options import MAX_SOURCE_BYTES, Options
from xomp.driver.program import read_sources
from xomp.explain.maps import Map, explain_maps
from xomp.formulas import formula_of
from xomp.passes import planned_passes
from xomp.transforms import codegen
from xomp.transforms.kernels.classify import ClassifyKernelsPass, classify
from xomp.transforms.kernels.host_eval import launch_operands
from xomp.transforms.pipeline import PASSES

_CONTINUATION = re.compile(r"&[ \t]*(?:!.*)?\n\s*(?:!\$omp)?[ \t]*&?", re.I)
_LONGEST_STATEMENT = 40
"""Lines."""


@dataclass(frozen=True)
class Statement:
    file: str | None
    line: int | None
    column: int | None
    text: str | None
    """None if the file cannot be read."""


@dataclass(frozen=True)
class Obstacle:
    statement: Statement
    op: str
    does: str


@dataclass(frozen=True)
class Kernel:
    type: str
    reason: str
    obstacle: Obstacle | None
    """What prevents SPMD, or a thread for every iteration."""


@dataclass(frozen=True)
class HostValue:
    operand: str
    """Its name in the `omp` dialect, such as `num_teams_upper`."""
    values: list[str | None]
    """One for each loop. None is a value that has no formula."""


@dataclass(frozen=True)
class Region:
    directive: Statement
    kernel: Kernel
    host_values: list[HostValue]
    maps: list[Map]


def explain_regions(sources: Sequence[Path], options: Options) -> list[Region]:
    context, module = read_sources(sources, options)
    # The reasons are those at the time of the decision: later passes rewrite the regions.
    kernels: dict[omp.TargetOp, Kernel] = {}
    for step in planned_passes(options):
        if step.name == codegen.TO_LLVM[0].name:
            break
        if isinstance(step, ClassifyKernelsPass):
            kernels = {op: _kernel(op, step.oversubscribed) for op in _targets(module)} | kernels
        step.apply(context, module)
        if step.name not in PASSES:
            verify_module(module)
    return [
        Region(
            _statement(op),
            kernels.get(op) or _kernel(op, False),
            list(_host_values(op)),
            explain_maps(op),
        )
        for op in _targets(module)
    ]


def _targets(module: ModuleOp) -> list[omp.TargetOp]:
    return [op for op in module.walk() if isinstance(op, omp.TargetOp)]


def _kernel(target: omp.TargetOp, oversubscribed: bool) -> Kernel:
    type, reason, found = classify(target, oversubscribed)
    obstacle = found and Obstacle(_statement(found.op), found.op.name, found.does)
    return Kernel(type.value, reason.removesuffix(f"; {found}"), obstacle)


def _host_values(target: omp.TargetOp) -> Iterator[HostValue]:
    arguments = target.block_args("host_eval_vars")
    on_host = dict[SSAValue, SSAValue](zip(arguments, target.host_eval_vars, strict=True))
    constructs = [op for op in target.walk() if isinstance(op, omp.RegionOp)]
    for op, names in launch_operands(constructs):
        for name in names:
            if any(value in on_host for value in op.clause(name)):
                formulas = (formula_of(on_host.get(value, value)) for value in op.clause(name))
                yield HostValue(name, [formula and str(formula) for formula in formulas])


def _statement(op: Operation) -> Statement:
    if (place := place_of(op)) is None:
        return Statement(None, None, None, None)
    # A location in IR may name any file, or none.
    path, text = Path(place.path), None
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= MAX_SOURCE_BYTES:
            lines = path.read_text("utf-8-sig", "replace").split("\n")[place.line - 1 :]
            joined = _CONTINUATION.sub(" ", "\n".join(lines[:_LONGEST_STATEMENT]))
            text = " ".join(joined.partition("\n")[0].split())
    return Statement(*place, text or None)
