"""What there is to say about each target region."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from xomp.analysis.formulas import formula_of
from xomp.dialects import omp
from xomp.dialects.diagnostics import place_of
from xomp.driver.options import MAX_SOURCE_BYTES, Options
from xomp.driver.passes import planned_passes, stepwise
from xomp.driver.program import read_sources
from xomp.tools.explain.maps import Map, explain_maps, with_sizes_of
from xomp.transforms.kernels.classify import ClassifyKernelsPass, classify
from xomp.transforms.kernels.host_eval import launch_operands
from xomp.transforms.runner import is_own

_CONTINUATION = re.compile(r"&[ \t]*(?:!.*)?\n\s*(?:!\$omp)?[ \t]*&?", re.I)
_LONGEST_STATEMENT = 40
"""Lines."""
_LAST_WITH_NAMES, _LAST_WITH_TARGETS = "fir-to-llvm", "omp-outline-kernels"
_SET_BY_A_PASS = "a pass has set its 'kernel_type'"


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
    has_others = not all(is_own(type(step)) for step in planned_passes(options))
    # The reasons are those at the time of the decision: later passes rewrite the regions.
    kernels: dict[omp.TargetOp, Kernel] = {}
    regions: list[Region] | None = None
    for step in stepwise(context, module, options):
        if step.name == ClassifyKernelsPass.name and regions is None:
            oversubscribed = getattr(step, "oversubscribed", False)
            kernels = {op: _kernel(op, oversubscribed) for op in _targets(module)} | kernels
        elif step.name == _LAST_WITH_NAMES and regions is None:
            regions = [_region(op, kernels.get(op)) for op in _targets(module)]
            if not (has_others or options.print_after or options.time_passes):
                break
        elif step.name == _LAST_WITH_TARGETS and regions and has_others:
            regions = [_as_changed(op, regions) for op in _targets(module)] or regions
    return regions or []


def _region(op: omp.TargetOp, kernel: Kernel | None) -> Region:
    kernel = kernel or _kernel(op, False)
    if op.kernel_type and op.kernel_type.data.value != kernel.type:
        kernel = Kernel(op.kernel_type.data.value, _SET_BY_A_PASS, None)
    return Region(_statement(op), kernel, list(_host_values(op)), explain_maps(op))


def _as_changed(op: omp.TargetOp, earlier: Sequence[Region]) -> Region:
    """A region after another's late pass. Its formulas come from when the IR still had names."""
    before = next((each for each in earlier if each.directive == _statement(op)), None)
    now = _region(op, before and before.kernel)
    if before is None:
        return now
    return replace(now, host_values=before.host_values, maps=with_sizes_of(now.maps, before.maps))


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
