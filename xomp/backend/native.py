"""Compiling a lowered module to object code: the host part, and an image for each device.

An image is whatever libomptarget's plugin for that device can load. The host's start-up code
registers the bytes between two symbols that it only declares; they are defined here.
"""

from collections.abc import Callable, Collection, Generator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeVar

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr

from xomp.abi import offload
from xomp.backend.link import ObjectCode, UndefinedSymbols, link_image
from xomp.backend.llvm_start_up import GROW_STACK, REMOVE_OWN_FILE
from xomp.backend.llvm_text import declared_symbols, nested_modules, origin_of, to_llvm_text
from xomp.backend.llvm_types import quoted
from xomp.backend.machine import InvalidText, compile_for_host
from xomp.backend.timing import timed
from xomp.backend.tools import ToolError, forked
from xomp.dialects.diagnostics import CompileError, Place, place_of, unsupported

T = TypeVar("T")
_IMAGE_BOUNDS = (offload.IMAGE_START, offload.IMAGE_END)


@dataclass(frozen=True)
class Image:
    data: bytes
    imports: tuple[str, ...] = ()
    """What the image expects the process to define."""


ImageBuilder = Callable[[str, int, str | None], Image]
"""From LLVM text, the optimisation level and the `--arch`, if one was given."""

IMAGE_BUILDERS = {
    "cpu": "xomp.backend.native:build_cpu_image",
    "cuda": "xomp.backend.cuda:build_cuda_image",
}
"""The `ImageBuilder` for each value of a nested module's `xomp.device`."""


def build_cpu_image(text: str, level: int, arch: str | None) -> Image:
    """The CPU device loads an ordinary shared library into the host's process."""
    code, needed = compile_for_host(text, level)
    return Image(link_image([code, compile_for_host(REMOVE_OWN_FILE, 0)[0]]), tuple(needed))


def compile_module(
    module: ModuleOp, level: int, arch: str | None = None, exported: Collection[str] | None = None
) -> ObjectCode:
    """Compile a lowered module. `exported`, if given, is all that other code will refer to."""
    devices = nested_modules(module)
    if len(devices) > 1:
        raise unsupported("a second device module", devices[1])
    with ExitStack() as jobs:
        images = [jobs.enter_context(_compiling_device(device, level, arch)) for device in devices]
        if exported is not None:
            exported = {*exported, *(name for d in devices for name in declared_symbols(d))}
        work = partial(compile_for_host, level=level, exported=exported)
        host = jobs.enter_context(_compiling(module, work))
        embedded = [image() for image in images]
        host_code, needed = host()
        return ObjectCode(
            (host_code, *(code for code, _ in embedded)),
            tuple(name for name in needed if not (devices and name in _IMAGE_BOUNDS)),
            tuple(name for _, imports in embedded for name in imports),
        )


@contextmanager
def _compiling(module: ModuleOp, work: Callable[[str], T]) -> Generator[Callable[[], T]]:
    """Start `work` on a module's text. If LLVM rejects that, blame the op that it came from."""
    with timed("write LLVM text"):
        text = to_llvm_text(module)

    def result() -> T:
        try:
            return wait()
        except InvalidText as error:
            raise CompileError(error.reason, origin_of(error.evidence, module)) from None
        except ChildProcessError:
            raise CompileError("LLVM stopped while compiling this module", module) from None

    with forked(lambda: work(text)) as wait:
        yield result


def _compiling_device(
    device: ModuleOp, level: int, arch: str | None
) -> AbstractContextManager[Callable[[], tuple[bytes, tuple[str, ...]]]]:
    builder = _image_builder(device)
    return _compiling(device, lambda text: _embed(builder(text, level, arch)))


def _image_builder(device: ModuleOp) -> ImageBuilder:
    kind = device.attributes.get("xomp.device")
    if not isinstance(kind, StringAttr) or kind.data not in IMAGE_BUILDERS:
        known = " or ".join(f'"{name}"' for name in IMAGE_BUILDERS)
        raise CompileError(f"a nested module needs the attribute xomp.device = {known}", device)
    return resolve_name(IMAGE_BUILDERS[kind.data])


def _embed(image: Image) -> tuple[bytes, tuple[str, ...]]:
    (start, end), size = _IMAGE_BOUNDS, len(image.data)
    text = f"""
@{start} = hidden constant [{size} x i8] c{quoted(image.data)}, align 16
@{end} = hidden alias i8, ptr getelementptr (i8, ptr @{start}, i64 {size})
"""
    return compile_for_host(text, 0)[0], image.imports


def with_large_stack(code: ObjectCode) -> ObjectCode:
    """For an executable: add start-up code that lets the stack grow."""
    return replace(code, objects=(*code.objects, compile_for_host(GROW_STACK, 0)[0]))


def locate_undefined(error: UndefinedSymbols, module: ModuleOp, source: Path) -> ToolError:
    """Point each symbol that the linker missed at the first op that refers to it."""
    places: dict[str, Place | None] = {}
    for op in module.walk():
        target = op.properties.get("callee") or op.properties.get("global_name")
        if isinstance(target, SymbolRefAttr) and target.root_reference.data in error.names:
            places.setdefault(target.root_reference.data, place_of(op))
    start = Place(str(source), 1, 1)
    lines = (CompileError(error.explain(name), places.get(name) or start) for name in error.names)
    return ToolError("\n".join(map(str, lines)))
