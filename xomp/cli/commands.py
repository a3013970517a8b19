"""What each command of `xomp` does. Each takes the parsed arguments and gives the exit status."""

import gc
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from xomp.backend.link import link_library
from xomp.backend.tools import ToolError
from xomp.cli.arguments import options_from
from xomp.driver import program, toolchain
from xomp.driver.launch import ending_promptly, file_in_memory, run_executable
from xomp.driver.options import Inputs, Options
from xomp.driver.outputs import check_output, write_output

_OUTPUTS = ("output", "trace")
"""Every option that names a file to write."""


def run(parsed: Namespace) -> int:
    inputs, options = _request(parsed)
    if _engine(parsed, options) == "native":
        return run_executable(program.build_executable(inputs, options), _argv(parsed, inputs))
    options = replace(options, check=bool(parsed.trace or parsed.stats))
    return _interpret("run", parsed, inputs, options)


def build(parsed: Namespace) -> int:
    inputs, options = _request(parsed)
    write_output(parsed.output, program.build_executable(inputs, options), mode=0o777)
    return 0


def check(parsed: Namespace) -> int:
    inputs, options = _request(parsed)
    # An optimiser may remove the very access that is wrong.
    options = replace(options, level=0, check=True)
    return _interpret("check", parsed, inputs, options, format=parsed.format)


def compare(parsed: Namespace) -> int:
    from xomp import compare

    inputs, options = _request(parsed)
    if not (options.pipeline or options.plugins):
        raise ToolError.general("compare needs a pipeline (-p) or a --plugin to try")
    return compare.compare(inputs, options, _argv(parsed, inputs), parsed.repeat)


def explain(parsed: Namespace) -> int:
    from xomp.explain import explain

    inputs, options = _request(parsed)
    print(explain(inputs.sources, options, parsed.format).rstrip("\n"))
    return 0


def version(parsed: Namespace) -> int:
    from importlib.metadata import version

    print("xomp", version("xomp"))
    return 0


ACTIONS: dict[str, Callable[[Namespace], int]] = {
    action.__name__: action for action in (run, build, check, compare, explain, version)
}


def _request(parsed: Namespace) -> tuple[Inputs, Options]:
    options = options_from(parsed)
    if options.arch and options.device != "cuda":
        raise ToolError.general("--arch names a GPU, so it needs --device cuda")
    inputs = Inputs.sort(parsed.files)
    for name in _OUTPUTS:
        if output := getattr(parsed, name, None):
            check_output(output, parsed.files, options)
    return inputs, options


def _argv(parsed: Namespace, inputs: Inputs) -> list[str]:
    return [inputs.sources[0].stem, *parsed.arguments]


def _engine(parsed: Namespace, options: Options) -> str:
    if parsed.seed is not None or parsed.trace or parsed.stats:
        if parsed.engine == "native":
            raise ToolError.general("--seed, --trace and --stats need --engine interp")
        return "interp"
    if parsed.engine or options.device == "cuda":
        return parsed.engine or "native"
    try:
        toolchain.find_runtimes()
    except ToolError:
        print("xomp: note: LLVM 22's runtimes were not found, so interpreting", file=sys.stderr)
        return "interp"
    return "native"


def _interpret(entry: str, parsed: Namespace, inputs: Inputs, options: Options, **more: Any) -> int:
    module = program.lower_sources(inputs.sources, options)

    from xomp import interpreter
    from xomp.backend.llvm_text import declared_symbols

    runtime = None
    if any(name.startswith("_Fortran") for name in declared_symbols(module)):
        hooks = interpreter.RUNTIME_HOOKS, *interpreter.RUNTIME_LINK_FLAGS
        runtime = program.loadable_fortran_runtime(*hooks)
    foreign = inputs.link_arguments(options)
    libraries = [file_in_memory("foreign", link_library(foreign))] if foreign else []
    trace = parsed.trace and file_in_memory("trace", b"")
    # Unlike a compilation, an interpreted program may make garbage for ever.
    gc.freeze()
    gc.enable()
    with ending_promptly(parsed.command):
        status = getattr(interpreter, entry)(
            module,
            _argv(parsed, inputs),
            runtime_library=runtime,
            libraries=libraries,
            seed=parsed.seed or 0,
            trace=trace,
            stats=parsed.stats,
            **more,
        )
    if trace:
        write_output(parsed.trace, trace.read_bytes())
    return status
