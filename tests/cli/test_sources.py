"""Fortran as people keep it: several files, old forms, odd names."""

import os
from pathlib import Path

import pytest


def test_modules_in_any_order_with_device_routines_across_files(xomp, write):
    write(
        "main.f90",
        """
        use &
          scaling
        use state, only: factor
        integer :: x, shared(2)
        common /block/ shared
        x = 7
        !$omp target map(tofrom: x)
        x = scaled(x)
        !$omp end target
        print '(*(i0, 1x))', x, factor, shared, [1, 2, 3]
        call show()
        end
        """,
    )
    write(
        "scaling.f90",
        """
        module scaling
          interface
            module integer function scaled(x)
              !$omp declare target
              integer, value :: x
            end function
          end interface
        contains
          subroutine show()
            print '(*(i0, 1x))', [4, 5, 6]
          end subroutine
        end module
        """,
    )
    write(
        "body.f90",
        """
        submodule (scaling) body
          use state
        contains
          module integer function scaled(x)
            !$omp declare target
            integer, value :: x
            scaled = factor * x
          end function
        end submodule
        """,
    )
    write(
        "state.f90",
        """
        module state
          integer :: factor = 6
          !$omp declare target(factor)
        end module
        block data
          integer :: shared(2)
          common /block/ shared
          data shared /8, 9/
        end
        """,
    )
    files = sorted(os.listdir())
    done = xomp("run", *files)
    assert done.stdout.split() == ["42", "6", "8", "9", "1", "2", "3", "4", "5", "6"], done.stderr
    assert sorted(os.listdir()) == files


def test_types_constants_and_mappers_across_files(xomp, write):
    library = """
        module shapes
          integer, parameter :: primes(3) = [2, 3, 5]
          character(*), parameter :: greeting = 'hello'
          type :: bag
            integer :: n = 3
            integer, allocatable :: items(:)
          contains
            procedure :: total
          end type
          !$omp declare mapper(bag :: b) map(b, b%items)
          integer :: counter = 0
        contains
          integer function total(self)
            class(bag) :: self
            total = sum(self%items)
          end function
          subroutine double(b)
            type(bag) :: b
            !$omp target map(tofrom: b)
            b%items(1) = 2 * b%items(1)
            !$omp end target
          end subroutine
        end module
        subroutine bump(values)
          use shapes
          integer :: values(2)
          common /blank/ small
          !$omp critical (tally)
          counter = counter + values(2)
          !$omp end critical (tally)
        end subroutine
        integer function outside(x)
          !$omp declare target
          outside = nint(x)
        end function
    """
    main = """
        use shapes
        type(bag) :: b
        class(bag), allocatable :: any
        integer, external :: outside
        external bump
        common /blank/ large(100)
        large = 1
        b%items = primes
        call double(b)
        !$omp target map(tofrom: b)
        b%items(2) = outside(30.0)
        !$omp end target
        any = b
        !$omp parallel num_threads(2)
        call bump(primes)
        !$omp critical (tally)
        counter = counter + primes(b%n)
        !$omp end critical (tally)
        !$omp end parallel
        print '(a, 3(1x, i0))', greeting, any%total(), counter, sum(large)
        end
    """
    done = xomp("run", write("main.f90", main), write("library.f90", library))
    assert done.stdout == "hello 39 16 100\n", done.stderr


def test_a_stale_module_file_loses_to_its_source(xomp, write):
    write("m.mod", "written by another compiler")
    write("m.f90", "module m\ninteger :: n = 3\nend")
    write("p.f90", "use m\nprint '(i0)', n\nend")
    assert xomp("run", "p.f90", "m.f90").stdout == "3\n"


def test_fixed_form_with_includes_and_macros(xomp, write):
    write("headers/sizes.h", "#define BASE 40\n")
    Path("old.F").write_text(
        '#include "sizes.h"\nC     A comment\n      PRINT 10, BASE +\n     &  EXTRA\n'
        "   10 FORMAT(I0)\n      END\n"
    )
    done = xomp("run", "-Iheaders", "-DEXTRA=2", "old.F")
    assert done.stdout == "42\n", done.stderr


@pytest.mark.parametrize("name", ['with space/it\'s "é";.f90', "./-dash.f90", "LOUD.F90"])
def test_ordinary_files(xomp, write, name):
    text = "\ufeff! café\r\nprint '(a)', 'é\"\\'\r\ncall absent()\r\nend\r\n"
    write(name, text)
    assert xomp("run", name).stderr.startswith(f"{Path(name)}:3:1: error: 'absent_' is not defined")
    write(name, text.replace("call absent()", ""))
    assert xomp("run", name).stdout == 'é"\\\n'


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"d/a.f90": "x = 1\ny = (\nend"}, "d/a.f90:2:5: error: Unmatched '('"),
        ({"a.f90": "use absent\nend"}, "a.f90:1:5: error: Cannot parse module file"),
        ({"a.f90": "subroutine s\nend"}, "a.f90:1:1: error: there is no main program"),
        ({"a.f90": ""}, "a.f90:1:1: error: there is no main program"),
        ({"a.f90": "end", "b.f90": "end"}, "b.f90:1:1: error: a main program is already defined"),
        (
            {"a.f90": "module a\nuse b\nend", "b.f90": "module b\nuse a\nend"},
            "a.f90:1:1: error: these files use each other's modules",
        ),
        ({"a.mlir": "llvm.func @main( {"}, "a.mlir:1:18: error: "),
        ({"a.f90": "! old\rend\r"}, "a.f90:1:1: error: lines end in CR alone"),
        (
            {"a.f90": "integer a(9)\n!$omp target enter data map(to: a(1:9:2))\nend"},
            "a.f90:2:25: error: stride cannot be specified",
        ),
        ({"a.txt": ""}, "a.txt: error: unknown kind of file"),
    ],
)
def test_bad_input(xomp, write, files, message):
    done = xomp("run", *(write(name, text) for name, text in files.items()))
    assert done.returncode == 1
    assert done.stderr.startswith(message)


def test_an_oversized_file_is_refused_unread(xomp):
    with open("huge.f90", "w") as file:
        file.truncate(1 << 30)
    assert "larger than the limit" in xomp("run", "huge.f90").stderr


def test_a_chain_of_a_thousand_branches(xomp, write):
    branches = "".join(f"else if (k == {n}) then\nj = {n}\n" for n in range(1, 1010))
    source = f"k = 1005\nif (k == 0) then\n{branches}end if\nprint '(i0)', j\nend"
    assert xomp("run", "--engine", "interp", write("chain.f90", source)).stdout == "1005\n"
