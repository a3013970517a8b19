import textwrap

import pytest

KERNEL = """
    program kernel
      integer :: x
      x = 1
      !$omp target map(tofrom: x)
      x = x + 41
      !$omp end target
      print '(i0)', x
    end
"""


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Each test works in an empty folder; `write(name, text)` puts a file there."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write_file(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return name

    return write_file


@pytest.fixture
def kernel(write):
    """A program that offloads, and prints 42."""
    return write("kernel.f90", KERNEL)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder for temporary files, empty at first."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder
