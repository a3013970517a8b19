"""Neither input beyond the limits nor a huge static array costs time or memory by its size."""

import resource
import subprocess
import sys

import pytest

MEMORY_BYTES = 2 << 30
"""Of address space, for xomp and each tool that it runs. The arrays below are larger."""
CPU_SECONDS = 20
FILE_BYTES = 64 << 20


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_BYTES, FILE_BYTES))


def build_under_caps(source):
    command = [sys.executable, "-c", "import sys, xomp.cli; sys.exit(xomp.cli.main())", "build"]
    return subprocess.run(
        [*command, source, "-o", source.with_suffix("")],
        preexec_fn=_cap,
        capture_output=True,
        text=True,
    )


def _doubled_record(depth):
    aliases = (f"!t{n + 1} = !fir.type<t{n + 1}{{a:!t{n},b:!t{n}}}>\n" for n in range(depth))
    return "!t0 = i8\n" + "".join(aliases)


BEYOND = {
    "regions": ("func.func @f() {\n" + "omp.parallel {\n" * 3_000_000, "nested over"),
    "records": ("!a = " + "!fir.type<t{a:" * 3_000_000, "nested over"),
    "references": ("!a = " + "!fir.ref<" * 3_000_000, "nested over"),
    "doubled-records": (_doubled_record(80), "MiB"),
    "dense": ("#a = dense<" + "[" * 3_000_000, "nested too"),
    "affine": ("#a = affine_map<(d) -> (" + "(" * 3_000_000, "nested too"),
    "digits": ("#a = " + "9" * 3_000_000, "error"),
    "results": ('%a:4000000000 = "llvm.mlir.undef"() : () -> i32', "error"),
    "width": ("llvm.mlir.global @a(1 : i4000000000) : i4000000000", "4096 bits"),
}


@pytest.mark.parametrize("case", BEYOND)
def test_input_beyond_a_limit_is_refused(case, tmp_path):
    text, expected = BEYOND[case]
    (source := tmp_path / "input.mlir").write_text(text)
    done = build_under_caps(source)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{source}:")
    assert expected in done.stderr
    assert "fault of xomp" not in done.stderr


HUGE_ARRAYS = {
    "mapped": """
        real(8), save :: a(400000000)
        !$omp target enter data map(alloc: a)
        !$omp target map(a(5:9))
        a(7) = 1
        !$omp end target
        !$omp target update from(a)
        print *, a(7)
    """,
    "declare-target": """
        real(8), save :: a(400000000), b(20000, 20000)
        !$omp declare target(a)
        !$omp declare target link(b)
        !$omp target map(b(:, 1))
        a(7) = b(1, 1)
        !$omp end target
    """,
    "common": """
        real(8) :: a(400000000)
        common /pool/ n, a
        !$omp declare target(/pool/)
        !$omp target
        a(n) = 1
        !$omp end target
        print *, a(7)
    """,
    "component": """
        type grid
          integer :: n
          real(8) :: a(400000000)
        end type
        type(grid), save :: x, y
        read *, x%n
        y = x
        !$omp target map(y%n) firstprivate(x)
        y%n = x%a(x%n)
        !$omp end target
        print *, y%n
    """,
    "private": """
        real(8), save :: a(400000000), b(400000000), c(400000000)
        !$omp threadprivate(c)
        !$omp parallel firstprivate(a) reduction(+: b) copyin(c)
        b = a + c
        !$omp end parallel
        print *, b(7)
    """,
}


@pytest.mark.parametrize("case", HUGE_ARRAYS)
def test_huge_arrays_build(case, tmp_path):
    (source := tmp_path / "huge.f90").write_text(HUGE_ARRAYS[case] + "end\n")
    done = build_under_caps(source)
    assert done.returncode == 0, done.stderr


def test_a_huge_initialised_array_builds(tmp_path):
    """As IR, since Flang itself holds every element of an initialiser."""
    (source := tmp_path / "huge.fir").write_text("""
        !big = !fir.array<400000000xf64>
        fir.global @dense(dense<2.5> : tensor<400000000xf64>) : !big
        fir.global @ranges : !big {
          %none = fir.undefined !big
          %one = arith.constant 1.0 : f64
          %most = fir.insert_on_range %none, %one from (3) to (399999999) : (!big, f64) -> !big
          fir.has_value %most : !big
        }
        func.func @main() {
          %a = fir.address_of(@dense) : !fir.ref<!big>
          %b = fir.address_of(@ranges) : !fir.ref<!big>
          fir.call @swab(%a, %b) : (!fir.ref<!big>, !fir.ref<!big>) -> ()
          return
        }
        func.func private @swab(!fir.ref<!big>, !fir.ref<!big>)
    """)
    done = build_under_caps(source)
    assert done.returncode == 0, done.stderr
