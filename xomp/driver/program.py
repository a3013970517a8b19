"""From files to a running program: read, merge, lower, then compile or interpret.

xDSL and llvmlite take most of a second to import. So they are imported only once the cache has
missed, and while Flang is at work.
"""

from __future__ import annotations

import functools
import gc
import pickle
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from xomp.backend import guard
from xomp.backend.link import CLOSING, ObjectCode, UndefinedSymbols, link_executable, link_library
from xomp.backend.timing import timed
from xomp.driver import cache, toolchain
from xomp.driver.launch import file_in_memory
from xomp.driver.options import Inputs, Options, is_fortran
from xomp.frontend.emit import emit_fir

if TYPE_CHECKING:
    from xdsl.context import Context
    from xdsl.dialects.builtin import ModuleOp

    from xomp.backend.jit import Jit


def read_sources(sources: Sequence[Path], options: Options) -> tuple[Context, ModuleOp]:
    """Fortran and IR files as one verified module."""
    from concurrent.futures import ThreadPoolExecutor

    fortran = [source for source in sources if is_fortran(source)]
    with ThreadPoolExecutor(1) as background:
        emitted = background.submit(emit_fir, fortran, options)

        with timed("import xDSL and plugins"):
            from xomp.dialects.context import make_context
            from xomp.dialects.reader import read_module, verify_module
            from xomp.driver.plugins import load_plugins
            from xomp.frontend.load import load

            load_plugins(options.plugins)
            context = make_context()
        with timed("wait for Flang"):
            from_flang = dict(zip(fortran, emitted.result(), strict=True))
    modules: list[ModuleOp] = []
    with timed("read and verify IR"):
        for source in sources:
            if source in from_flang:
                modules.append(load(from_flang[source], str(source), context))
            else:
                modules.append(read_module(source.read_bytes(), str(source), context))
                verify_module(modules[-1])
    if len(modules) == 1:
        return context, modules[0]

    from xomp.driver.merge import merge_modules

    return context, merge_modules(modules)


def lower_sources(sources: Sequence[Path], options: Options) -> ModuleOp:
    context, module = read_sources(sources, options)

    from xomp.driver.passes import run_pipeline

    run_pipeline(context, module, options)
    return module


def build_executable(inputs: Inputs, options: Options) -> bytes:
    runtimes = toolchain.find_runtimes()
    tools = [*vars(runtimes).values()]
    if any(map(is_fortran, inputs.sources)):
        tools.append(toolchain.find_flang())
    foreign = inputs.link_arguments(options)

    # Only the linker knows which files a foreign link reads, so such a link is done each time.
    key = cache.program_key(inputs, options, *tools)
    if key and (entry := cache.load(key)):
        return link_executable(pickle.loads(entry), runtimes, foreign) if foreign else entry

    code, executable = _compile(lower_sources(inputs.sources, options), inputs, options)
    # A file that was saved meanwhile must not leave its new code under its old key.
    if key and key == cache.program_key(inputs, options, *tools):
        cache.store(key, pickle.dumps(code) if foreign else executable)
    return executable


def executable_of(module: ModuleOp, inputs: Inputs, options: Options) -> bytes:
    return _compile(module, inputs, options)[1]


def _compile(module: ModuleOp, inputs: Inputs, options: Options) -> tuple[ObjectCode, bytes]:
    with timed("import llvmlite"):
        from xomp.backend.native import compile_module, locate_undefined, with_large_stack

    # Foreign code may call any of our routines; without it, only `main` is seen from outside.
    exported = None if inputs.foreign or options.libraries else {"main"}
    with timed("optimise and generate code in LLVM"):
        code = with_large_stack(compile_module(module, options.level, options.arch, exported))
    try:
        with timed("link"):
            foreign = inputs.link_arguments(options)
            return code, link_executable(code, toolchain.find_runtimes(), foreign)
    except UndefinedSymbols as error:
        raise locate_undefined(error, module, inputs.sources[0]) from None


def interpret(
    entry: str, module: ModuleOp, inputs: Inputs, options: Options, argv: Sequence[str], **more: Any
) -> int:
    """Calls `interpreter.run` or `checker.check`, with the libraries that the program needs."""
    from xomp import interpreter
    from xomp.backend.llvm_text import declared_symbols

    runtime = None
    if any(name.startswith("_Fortran") for name in declared_symbols(module)):
        runtime = loadable_fortran_runtime(
            interpreter.RUNTIME_HOOKS, *interpreter.RUNTIME_LINK_FLAGS
        )
    foreign = inputs.link_arguments(options)
    libraries = [file_in_memory("foreign", link_library(foreign))] if foreign else []
    # Unlike a compilation, an interpreted program may make garbage for ever.
    gc.freeze()
    gc.enable()
    engine = resolve_name("xomp.checker:check") if entry == "check" else interpreter.run
    return engine(module, argv, runtime_library=runtime, libraries=libraries, **more)


def load_in_process(module: ModuleOp, options: Options, foreign: Sequence[str] = ()) -> Jit:
    """Compile a lowered module into this process. `foreign` is as `Inputs.link_arguments` gives."""
    from xomp.backend.guard.stand_ins import watched
    from xomp.backend.jit import Jit

    runtimes = toolchain.find_runtimes()
    # Here libomptarget must come before libomp, the reverse of an executable's order.
    libraries = [
        runtimes.offload,
        runtimes.openmp,
        loadable_fortran_runtime(*guard.FOR_FORTRAN_RUNTIME),
    ]
    if foreign:
        libraries.append(
            file_in_memory("foreign", link_library([*foreign, *guard.FOR_FOREIGN_CODE]))
        )
    with watched(module):
        return Jit(module, options.level, libraries, options.arch)


@functools.cache
def loadable_fortran_runtime(*extras: str | Path) -> Path:
    """flang-rt, which is shipped as an archive, as a shared library with `extras` linked in."""
    arguments = [*extras, *CLOSING, toolchain.find_fortran_runtime()]
    key = cache.key_of(*(cache.stamp(a) if isinstance(a, Path) else a for a in arguments))
    if (library := cache.load(key)) is None:
        cache.store(key, library := link_library(arguments))
    return file_in_memory("flang-rt", library)
