"""Separate compilation gives what one module would: in archives, libraries and after an edit."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from xomp.driver.record import records_in
from xomp.driver.toolchain import find_flang

PROJECT = Path(__file__).with_name("project")
LIBRARY = """
    module library
    contains
      integer function answer()
        !$omp declare target
        answer = 41
      end function
    end module
"""
CALLER = """
    use library
    !$omp target map(from: n)
    n = answer()
    !$omp end target
    print '(i0)', n
    end
"""


@pytest.fixture
def fc(xomp_fortran):
    def succeed(words):
        done = xomp_fortran("-fopenmp", *words.split())
        assert done.returncode == 0, done.stderr

    return succeed


def output_of(program, **env):
    return subprocess.check_output(f"./{program}", text=True, env=os.environ | env, timeout=60)


def test_kernels_use_what_archives_and_libraries_have(fc):
    shutil.copytree(PROJECT, ".", dirs_exist_ok=True)
    fc("-O1 -c main.f90 kernels.f90 shapes.f90 state.f90 old.f")
    subprocess.run(["ar", "rc", "all.a", "kernels.o", "shapes.o", "state.o", "old.o"], check=True)
    fc("main.o all.a -o static")
    assert output_of("static") == Path("expected.out").read_text()
    assert records_in(Path("static")) == []

    fc("-shared state.o shapes.o old.o -o libparts.so")
    fc("main.o kernels.o -L. -lparts -Wl,-rpath,$ORIGIN -o dynamic")
    assert output_of("dynamic") == Path("expected.out").read_text()


def test_an_import_follows_its_definition(fc, xomp_fortran, write):
    fc(f"-c {write('library.f90', LIBRARY)} {write('p.f90', CALLER)}")
    assert records_in(Path("p.o"))[0].imports is not None
    os.utime("library.mod", (0, 0))
    fc(f"-c {write('library.f90', LIBRARY.replace('41', '42'))}")
    assert os.path.getmtime("library.mod") == 0
    fc("p.o library.o")
    assert output_of("a.out") == "42\n"

    unchecked = subprocess.run(["cc", "p.o", "library.o"], capture_output=True, text=True)
    assert "link_this_object_with_xomp_fortran" in unchecked.stderr

    fc("-c library.f90 --device host")
    mixed = xomp_fortran("p.o", "library.o")
    assert "cannot be mixed: library.f90 for 'host', p.f90 for 'cpu'" in mixed.stderr

    subprocess.run([find_flang(), "-fopenmp", "-w", "-c", "library.f90"], check=True)
    missing = xomp_fortran("p.o", "library.o")
    assert missing.stderr.startswith(
        "p.f90:3:1: error: '_QMlibraryPanswer' has no device version for the kernel at p.f90:2:"
    )
    assert not Path("a.out").exists()


def test_host_constructs_reach_across_files_of_one_name(xomp, write):
    callee = """
        subroutine note_team(seen)
          use omp_lib
          integer :: seen(0:*)
          !$omp parallel num_threads(2)
          !$omp atomic
          seen(omp_get_team_num()) = seen(omp_get_team_num()) + omp_get_num_teams()
          !$omp end parallel
        end
        subroutine meet()
          !$omp barrier
        end
        real function third()
          third = 1
          third = third / 3
        end
        subroutine stay_on_host()
          use omp_lib
          call omp_set_default_device(omp_get_initial_device())
        end
    """
    caller = """
        use omp_lib
        integer :: seen(0:599) = 0, passed = 0
        logical :: on_host
        !$omp teams num_teams(600) thread_limit(2)
        call note_team(seen)
        !$omp end teams
        !$omp parallel num_threads(3) reduction(+: passed)
        if (omp_get_thread_num() == 0) then
          !$omp cancel parallel
        end if
        call meet()
        passed = 1
        !$omp end parallel
        call stay_on_host()
        !$omp target map(from: on_host)
        on_host = omp_is_initial_device()
        !$omp end target
        print '(l1, i2, 2l2)', all(seen == 1200), passed, on_host, rounded_down() < third()
        contains
        real function rounded_down()
          use ieee_arithmetic
          call ieee_set_rounding_mode(ieee_down)
          rounded_down = third()
        end function
        end
    """
    files = write("a/part.f90", callee), write("b/part.f90", caller)
    done = xomp("run", *files, env={"OMP_CANCELLATION": "true"})
    assert done.stdout == "T 0 T T\n", done.stderr


def test_an_edit_compiles_one_file_again(xomp, write, tmp_path):
    files = write("a.f90", "call s()\nend"), write("b.f90", "subroutine s\nprint '(i0)', 1\nend")
    env = {"XOMP_CACHE_DIR": tmp_path / "cache"}
    assert xomp("run", *files, env=env).stdout == "1\n"
    before = set((tmp_path / "cache").rglob("*"))
    write("b.f90", "subroutine s\nprint '(i0)', 2\nend")
    assert xomp("run", *files, env=env).stdout == "2\n"
    one_object_and_the_program = 2
    assert len(set((tmp_path / "cache").rglob("*")) - before) == one_object_and_the_program
