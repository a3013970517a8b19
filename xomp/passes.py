"""Running the pipeline that a user asks for, with their own passes, and showing its inside."""

import runpy
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.arg_spec import ArgSpec, parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError

from xomp.backend.tools import ToolError
from xomp.dialects.reader import print_module, verify_module
from xomp.driver.options import Options
from xomp.transforms.pipeline import PASSES, LowerPass, apply_stage

Registry = dict[str, Callable[[], type[ModulePass]]]


def run_pipeline(context: Context, module: ModuleOp, options: Options) -> None:
    """Lower the module in place."""
    passes = planned_passes(options)
    names = [step.name for step in passes]
    for name in options.print_after:
        if name not in (*names, LowerPass.name, "all"):
            raise ToolError.general(f"--print-after: '{name}' is not among {', '.join(names)}")
    seconds: list[float] = []
    for step in passes:
        start = time.perf_counter()
        if step.name in PASSES and not options.plugins:
            apply_stage(step, context, module)
        else:
            # The fault may be in the user's own code, which the command line then points at.
            step.apply(context, module)
        seconds.append(time.perf_counter() - start)
        if {step.name, "all"} & {*options.print_after}:
            _show(module, step.name)
        if step.name not in PASSES:
            verify_module(module)
    if LowerPass.name in options.print_after:
        _show(module, LowerPass.name)
    if options.time_passes:
        for name, spent in (*zip(names, seconds, strict=True), ("total", sum(seconds))):
            print(f"{spent * 1000:9.1f} ms  {name}", file=sys.stderr)


def _show(module: ModuleOp, after: str) -> None:
    sys.stderr.write(f"// ----- after {after}\n{print_module(module)}")


def planned_passes(options: Options) -> list[ModulePass]:
    """Every pass that will run, with `omp-lower` replaced by its stages."""
    return [
        stage
        for step in _requested_passes(options)
        for stage in (step.passes() if isinstance(step, LowerPass) else (step,))
    ]


def _requested_passes(options: Options) -> list[ModulePass]:
    """The passes of `-p`, then `omp-lower` unless they end with it."""
    registry = dict(PASSES)
    for plugin in options.plugins:
        registry |= _load_plugin(plugin)
    try:
        specs = list(parse_pipeline(options.pipeline or ""))
    except ArgSpecParseError as error:
        raise ToolError.general(f"-p: {error}") from None
    if not specs or specs[-1].name != LowerPass.name or "until" in specs[-1].parameters:
        specs.append(ArgSpec(LowerPass.name, {}))
    if any(spec.name not in registry for spec in specs):
        from xdsl.universe import Universe

        registry = Universe.get_multiverse().all_passes | registry
    return [_instantiate(spec, registry, options) for spec in specs]


def _instantiate(spec: ArgSpec, registry: Registry, options: Options) -> ModulePass:
    if spec.name not in registry:
        raise ToolError.general(f"-p: there is no pass '{spec.name}'; is a --plugin missing?")
    if spec.name == LowerPass.name:
        defaults = {
            "device": (options.device,),
            "optimize": (options.level > 0,),
            "check": (options.check,),
        }
        spec = replace(spec, parameters=defaults | spec.parameters)
    try:
        return registry[spec.name]().from_spec(spec)
    except ValueError as error:
        raise ToolError.general(f"-p: {error}") from None


def _load_plugin(path: Path) -> Registry:
    """Run a Python file, which may import its neighbours, and give the passes among its names."""
    if not path.is_file():
        raise ToolError.at(path, "no such file")
    if (folder := str(path.parent.absolute())) not in sys.path:
        sys.path.append(folder)
    names = runpy.run_path(str(path), run_name=f"xomp_plugin_{path.stem}")
    return {
        value.name: lambda value=value: value
        for value in names.values()
        if isinstance(value, type) and issubclass(value, ModulePass) and hasattr(value, "name")
    }
