"""Checks that each pattern of `omp-lower` has a filecheck test that fails without it.

    python tests/without_each_pattern.py [REGEX [TEST...]]

The tests run once to learn which patterns each one meets. Then each pattern whose full name
matches is left out in turn, until one of its tests fails. `xdsl-opt` and `xomp` import this file
as `sitecustomize` for that.
"""

import os
import pkgutil
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib import import_module
from pathlib import Path

TESTS = Path(__file__).resolve().parent / "filecheck" / "transforms"
LOG, WITHOUT = "XOMP_PATTERN_LOG", "XOMP_WITHOUT_PATTERN"


def name_of(pattern):
    return f"{pattern.rewrite.__module__}.{pattern.rewrite.__name__}"


def tamper():
    from xomp.rewrite import Pattern

    apply, met = Pattern.apply, set()
    test = next((word for word in sys.orig_argv if word.startswith(str(TESTS))), None)

    def apply_unless_left_out(pattern, *arguments):
        name = name_of(pattern)
        if test and name not in met and LOG in os.environ:
            met.add(name)
            with Path(os.environ[LOG]).open("a") as log:
                print(name, test, file=log)
        if name != os.environ.get(WITHOUT):
            apply(pattern, *arguments)

    Pattern.apply = apply_unless_left_out


def patterns_of_stages():
    from xomp import STAGES
    from xomp.rewrite import Pattern

    transforms = import_module("xomp.transforms")
    names = {each.name for each in pkgutil.walk_packages(transforms.__path__, "xomp.transforms.")}
    modules = map(import_module, names | {stage.load().__module__ for stage in STAGES})
    values = (value for module in modules for value in vars(module).values())
    return sorted({name_of(value) for value in values if isinstance(value, Pattern)})


def passes(folder, *tests, **variables):
    path = os.pathsep.join(filter(None, (folder, os.environ.get("PYTHONPATH"))))
    variables |= {"PYTHONPATH": path, "XOMP_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    command = [Path(sys.executable).with_name("lit"), "-q", *tests]
    return not subprocess.run(command, env=os.environ | variables, capture_output=True).returncode


def main(only="", *paths):
    untested, tests_of = [], defaultdict(set)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sitecustomize.py").symlink_to(Path(__file__).resolve())
        log = Path(folder, "log")
        if not passes(folder, *(paths or [TESTS]), **{LOG: str(log)}):
            return "the filecheck tests fail as they are"
        for line in log.read_text().splitlines():
            name, test = line.split(" ", 1)
            tests_of[name].add(test)
        for name in filter(re.compile(only).search, patterns_of_stages()):
            # A pattern's own test is most often the one with the most words of its name.
            words = re.split("[._]", name)
            tests = sorted(tests_of[name], key=lambda test: -sum(word in test for word in words))
            failing = next((t for t in tests if not passes(folder, t, **{WITHOUT: name})), None)
            print(name, Path(failing).relative_to(TESTS) if failing else "UNTESTED", flush=True)
            untested += [] if failing else [name]
    return f"no test fails without {', '.join(untested)}" if untested else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
elif any(Path(word).name in ("xdsl-opt", "xomp") for word in sys.orig_argv[:2]):
    tamper()
