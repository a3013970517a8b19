"""The files that commands write. None replaces a source, and none is left half written."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from xomp.backend.link import find_linker
from xomp.backend.tools import ToolError, run_tool, scratch_folder
from xomp.driver.options import FORTRAN_SUFFIXES, IR_SUFFIXES, Options, is_fortran
from xomp.frontend.flang import Flang

TEXT_SUFFIXES = (*FORTRAN_SUFFIXES, ".inc", ".fi", ".fh", ".h", ".c", ".cc", ".cpp", ".hpp", ".py")
SOURCE_SUFFIXES = (*TEXT_SUFFIXES, *IR_SUFFIXES, ".mod", ".smod")
_OUR_OWN = (b"\x7fELF", b'{"traceEvents"')
"""How an executable and a trace start. No source includes one, so a rebuild need not ask."""
_LINE_MARKER = re.compile(r'^# \d+ "(.+)"', re.M)


def check_output(
    output: Path, files: Sequence[Path], options: Options, kept: Sequence[str] = SOURCE_SUFFIXES
) -> None:
    """Refuses to replace what this command reads, or any file with one of the `kept` suffixes."""
    if output.is_dir():
        raise ToolError.at(output, "the output is a folder")
    if not output.parent.is_dir():
        raise ToolError.at(output, "its folder does not exist")
    if not output.is_file():
        return

    def is_output(path: Path) -> bool:
        return path.exists() and output.samefile(path)

    if any(map(is_output, (*files, *options.plugins, *_libraries(options)))):
        raise ToolError.at(output, "the output would overwrite an input")
    if any(path.suffix.lower() in kept for path in (output, output.resolve())):
        raise ToolError.at(output, "the output would overwrite a source file")
    with suppress(PermissionError), output.open("rb") as file:
        if file.read(16).startswith(_OUR_OWN):
            return
    for source in filter(Path.is_file, files):
        if any(map(is_output, _included_by(source, options))):
            raise ToolError.at(output, f"the output would overwrite a file that {source} includes")


def _libraries(options: Options) -> Iterator[Path]:
    for folder in options.library_dirs:
        for name in options.libraries:
            yield from (folder / file for file in (f"lib{name}.so", f"lib{name}.a", name[1:]))


def _included_by(source: Path, options: Options) -> list[Path]:
    """Only the compiler can tell, since a macro may name the file."""
    with scratch_folder() as folder:
        if is_fortran(source):
            return Flang(source, options, folder).files_read()
        if source.suffix != ".c":
            return []
        flags = [f"-D{name}" for name in options.defines]
        flags += [f"-I{path}" for path in map(Path.absolute, options.include_dirs)]
        done = run_tool([find_linker(), "-E", *flags, source.absolute()], folder)
        return list(map(Path, _LINE_MARKER.findall(done.stdout)))


def write_output(output: Path, data: bytes, mode: int = 0o666) -> None:
    """A link is replaced, not written through. What is no ordinary file is written in place."""
    try:
        is_stream = output.parent.resolve().parts[1:2] == ("proc",) or output.parent == Path("/dev")
        if is_stream or (output.exists() and not output.is_file()):
            with output.open("ab") as stream:
                stream.write(data)
            return
        with tempfile.TemporaryDirectory(dir=output.parent, prefix=".xomp-") as staging:
            draft = Path(staging, output.name)
            draft.touch(mode=mode)
            draft.write_bytes(data)
            os.replace(draft, output)
    except OSError as error:
        error.filename = str(output)
        raise
