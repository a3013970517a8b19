"""An installed xomp, from a wheel or from a git URL, runs the examples away from the checkout."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")


def run(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(package):
    return {
        path.relative_to(package): path.read_bytes()
        for path in package.rglob("*.*")
        if path.is_file() and path.suffix != ".pyc"
    }


def test_a_wheel_and_a_git_url(tmp_path):
    clone, examples = tmp_path / "clone", tmp_path / "examples"
    shutil.copytree(ROOT / "examples", examples)
    shutil.copytree(ROOT / "xomp", clone / "xomp", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(ROOT / name, clone)
    git = ("git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@localhost")
    for words in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
        run(*git, *words)

    pip = (sys.executable, "-m", "pip")
    run(*pip, "wheel", *OFFLINE, "--wheel-dir", tmp_path, clone)
    sources = {"wheel": next(tmp_path.glob("xomp-*.whl")), "git": f"git+{clone.as_uri()}"}
    for name, source in sources.items():
        run(*pip, "install", *OFFLINE, "--no-compile", "--target", tmp_path / name, source)
        assert files_in(tmp_path / name / "xomp") == files_in(clone / "xomp")

    def installed(name, *words):
        # Without `site`, no editable install of the checkout can stand in for a missing file.
        path = os.pathsep.join([str(tmp_path / name), *site.getsitepackages()])
        return run(
            sys.executable, "-S", *words, cwd=examples, env=os.environ | {"PYTHONPATH": path}
        )

    def expected(name):
        return (examples / f"{name}.out").read_text()

    # The two hold the same files, so they share the examples between them.
    wheel, git = (tmp_path / name / "bin/xomp" for name in sources)
    assert installed("wheel", "-c", "import xomp; print(xomp.__file__)").startswith(str(tmp_path))
    installed(
        "wheel", shutil.which("xdsl-opt"), "-p", "omp-lower", "nested-mappers.mlir", "-o", "x.mlir"
    )
    assert installed("wheel", wheel, "run", "--engine", "interp", "x.mlir") == expected(
        "nested-mappers"
    )
    assert installed("wheel", "smooth.py") == expected("smooth")
    assert installed("git", git, "run", "--engine", "interp", "kernels.f90") == expected("kernels")
    plugin = ("--plugin", "narrow_maps.py", "-p", "narrow-maps")
    assert installed("git", git, "run", *plugin, "blend.f90") == expected("blend")
