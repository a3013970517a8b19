"""The rule for `make` that `-M` and `-MD` write."""

import os
from pathlib import Path

from xomp.cli.fortran.flags import Request, escaped_for_make
from xomp.driver.module_files import file_of
from xomp.frontend.flang import search_path
from xomp.frontend.modules import modules_defined, modules_used
from xomp.frontend.source import Source

_INTRINSIC_MODULES = ("iso_", "ieee_", "omp_lib")


def make_rule(source: Source, output: Path, request: Request) -> str:
    flang, home = source.flang, request.options.module_dir or Path()
    defined = list(modules_defined(source))
    included = (path for path in flang.files_read() if not path.is_relative_to(flang.folder))
    needed = [flang.source, *included]
    for module in modules_used(source):
        if module not in defined:
            places = (each / file_of(module) for each in search_path(flang.source, flang.options))
            found = next(filter(Path.is_file, places), None)
            # Before the first build, a module's file is still to be made.
            if found or not module.startswith(_INTRINSIC_MODULES):
                needed.append(found or home / file_of(module))
    made = [escaped_for_make(home / file_of(module)) for module in defined]
    names = list(dict.fromkeys(escaped_for_make(_from_here(path)) for path in needed))
    targets = request.targets or [*made, escaped_for_make(output)]
    rule = f"{' '.join(targets)}: {' '.join(names)}\n"
    return rule + "".join(f"{name}:\n" for name in names[1:] if "-MP" in request.modes)


def _from_here(path: Path) -> Path:
    path = Path(os.path.normpath(path))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
