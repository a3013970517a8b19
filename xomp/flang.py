"""Flang as the parser of Fortran: source files in, the text of their FIR out.

Flang runs in a scratch folder, so its `.mod` files neither litter the user's folder nor lose to
stale ones there. It therefore sees absolute paths, which are turned back into the user's.
"""

import os
import re
import shutil
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from xomp.backend.tools import ToolError, run_tool, scratch_folder
from xomp.options import Options
from xomp.toolchain import find_flang

# The generic syntax is the only lossless one.
_PRINTING = ("-mmlir", "--mlir-print-op-generic", "-mmlir", "--mlir-print-debuginfo")
_STAGING = ("-mmlir", "--enable-delayed-privatization-staging")
"""Without this, `private` on `target` aborts."""
_FIRSTPRIVATE_STRING = re.compile(r'"omp\.target"\(.*_firstprivate_(?:boxchar_)?c\d')
_FIXED_FORM_SUFFIXES = (".f", ".for", ".f77", ".ftn", ".fpp")

_STATEMENT = r"(?:^|;)[ \t\d]*"
_END = r"[ \t]*(?=[;,!]|$)"
_MODULE = re.compile(rf"{_STATEMENT}module *(\w+){_END}", re.M)
_SUBMODULE = re.compile(rf"{_STATEMENT}submodule *\( *(\w+) *(?:: *(\w+) *)?\) *(\w+)", re.M)
_USE = re.compile(rf"{_STATEMENT}use *(?:, *non_intrinsic *)?(?::: *)?(\w+){_END}", re.M)
_CONTINUATION = re.compile(r"& *\n *(?:!\$)? *&?")

_LOCATED = re.compile(r"^.+:\d+:\d+: error: ", re.M)
_MLIR_STYLE = re.compile(r'^(error|warning): loc\((?:fused\[)?"(.+?)":(\d+):(\d+).*?\): ', re.M)
_NOISE = re.compile(
    r"^(?:error: Semantic errors in|error: Could not (?:scan|parse)|warning: OpenMP support"
    r"|LLVM ERROR: aborting).*\n",
    re.M,
)
_LEFT_FOR_US = re.compile(r"^.*: not yet implemented: Unhandled clause \w+ in omp\.loop.*\n", re.M)
"""Flang leaves such a loop in FIR as it is, and `omp-bind-loops` lowers it."""
_MOST_LINES = 150
_MLIR_BYTES = {
    **{byte: chr(byte) if 32 <= byte < 127 else f"\\{byte:02X}" for byte in range(256)},
    **{ord("\\"): "\\\\", ord('"'): "\\22"},
}


def emit_fir(sources: Sequence[Path], options: Options | None = None) -> list[str]:
    """The FIR of each source, in the order given. Modules are compiled before their users."""
    options = options or Options()
    # At -O2 Flang inlines array intrinsics, which a GPU could not call in flang-rt.
    level = 2 if options.device == "cuda" else min(options.level, 2)
    flags = ["-emit-fir", f"-O{level}", *_PRINTING]
    with scratch_folder() as folder:
        _adapt_mpi_header(options, folder)
        texts = {
            source: _fir_of(source, flags, options, folder)
            for source in _modules_first(sources, options, folder)
        }
    return [_with_users_paths(texts[source], source, _location) for source in sources]


def _fir_of(source: Path, flags: Sequence[str], options: Options, folder: Path) -> str:
    text = _run(source, [*flags, *_STAGING], options, folder)
    if _FIRSTPRIVATE_STRING.search(text):
        # With staging, a string that a kernel merely mentions looks the same as a firstprivate
        # one, though it should be mapped. Flang does without, unless a target has such clauses.
        with suppress(ToolError):
            return _run(source, flags, options, folder)
    return text


def search_path(source: Path, options: Options) -> list[Path]:
    """Where a source's included files and precompiled modules are looked for."""
    return [folder.absolute() for folder in (source.parent, *options.include_dirs, Path())]


def _adapt_mpi_header(options: Options, folder: Path) -> None:
    """Open MPI's `mpif.h` declares `MPI_Sizeof` for 128-bit reals, which Debian's Flang lacks."""
    for directory in reversed(options.include_dirs):
        if (sizes := directory / "mpif-sizeof.h").is_file():
            shutil.copyfile(directory / "mpif.h", folder / "mpif.h")
            routines = re.split(rb"(?m)^(?= +(?:SUBROUTINE|END INTERFACE))", sizes.read_bytes())
            (folder / sizes.name).write_bytes(b"".join(r for r in routines if b"REAL128" not in r))


def _run(source: Path, flags: Sequence[str], options: Options, folder: Path) -> str:
    fixed = source.suffix.lower() in _FIXED_FORM_SUFFIXES
    command = [
        find_flang(),
        "-fc1",
        *flags,
        "-fopenmp",
        f"-fopenmp-version={options.openmp_version}",
        "-fopenmp-targets=x86_64-pc-linux-gnu",
        "-w",
        "-ffixed-form" if fixed else "-ffree-form",
        # Flang ignores -D in a lower-case file unless it is asked to preprocess.
        *(["-cpp"] if options.defines or not source.suffix.islower() else []),
        *(f"-D{definition}" for definition in options.defines),
        *(f"-I{directory}" for directory in (folder, *search_path(source, options))),
        *("-x", "f95-cpp-input", source.absolute(), "-o", "-"),
    ]
    done = run_tool(command, folder)
    messages = _with_users_paths(_LEFT_FOR_US.sub("", done.stderr), source, _location)
    messages = _MLIR_STYLE.sub(r"\2:\3:\4: \1: ", _NOISE.sub("", messages))
    messages = _with_users_paths(f"\n{messages}", source, "\n{}".format).lstrip()
    # After some errors Flang goes on to print wrong FIR, and reports success.
    if done.returncode == 0 and not _LOCATED.search(messages):
        sys.stderr.write(messages)
        return done.stdout
    lines = messages.partition("PLEASE submit a bug report")[0].rstrip().split("\n")
    messages = "\n".join(lines[:_MOST_LINES])
    if not _LOCATED.search(messages):
        how = signal.strsignal(-done.returncode) if done.returncode < 0 else "it gave no line"
        messages += f"\n{source}:1:1: error: Flang could not compile this file ({how})"
    raise ToolError(messages.lstrip())


def _with_users_paths(text: str, source: Path, spell: Callable[[str], str]) -> str:
    """Name the source as the user did, and included files from the current folder."""
    text = text.replace(spell(str(source.absolute())), spell(str(source)))
    if source.is_absolute():
        return text
    return text.replace(spell(os.path.join(os.getcwd(), "")), spell(""))


def _location(path: str) -> str:
    """The start of a location in this file, as MLIR prints it."""
    return 'loc("' + "".join(_MLIR_BYTES[byte] for byte in os.fsencode(path))


def _modules_first(sources: Sequence[Path], options: Options, folder: Path) -> Iterator[Path]:
    if len(sources) < 2:
        return iter(sources)
    homes: dict[str, Path] = {}
    needs: dict[Path, list[str]] = {}
    for source in sources:
        # Preprocessing also expands included files and rewrites fixed form as free form.
        text = _CONTINUATION.sub("", _run(source, ["-E"], options, folder)).lower()
        homes |= dict.fromkeys(_MODULE.findall(text), source)
        needs[source] = _USE.findall(text)
        for module, parent, name in _SUBMODULE.findall(text):
            homes[f"{module}:{name}"] = source
            needs[source].append(f"{module}:{parent}" if parent else module)
    graph = {
        source: [homes[name] for name in names if homes.get(name, source) != source]
        for source, names in needs.items()
    }
    try:
        return iter(list(TopologicalSorter(graph).static_order()))
    except CycleError as error:
        cycle: list[Path] = error.args[1]
        chain = " -> ".join(map(str, cycle))
        raise ToolError.at(
            f"{cycle[0]}:1:1", f"these files use each other's modules: {chain}"
        ) from None
