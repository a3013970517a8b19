"""C on the link line, MPI, and what device code shares with the host."""

import os
import subprocess

import pytest

CALLER = """
    interface
      integer function twice(x) bind(c)
        integer, value :: x
      end function
    end interface
    print '(i0)', twice(21)
    end
"""


@pytest.mark.parametrize("engine", ["native", "interp"])
@pytest.mark.parametrize("given", ["twice.c", "twice.o", "libstatic.a", "-Llib -lshared"])
def test_c_code(xomp, write, given, engine):
    write("twice.c", "int twice(int x) { return 2 * x; }")
    subprocess.run(
        "cc -fPIC -c twice.c && ar rc libstatic.a twice.o"
        " && mkdir lib && cc -shared twice.o -o lib/libshared.so",
        shell=True,
        check=True,
    )
    done = xomp("run", "--engine", engine, write("caller.f90", CALLER), *given.split())
    assert done.stdout == "42\n", done.stderr


def test_a_c_main_calls_fortran(xomp, write):
    write("main.c", "int answer(void); int main(void) { return answer(); }")
    write("answer.f90", "integer function answer() bind(c)\nanswer = 42\nend")
    assert xomp("build", "main.c", "answer.f90", "-o", "mixed").returncode == 0
    assert subprocess.run("./mixed").returncode == 42


def test_device_output_stays_in_order(xomp, write):
    source = """
        real :: x
        read *, x
        write (*, '(a)', advance='no') 'before '
        !$omp target map(to: x)
        write (*, '(f4.2, 1x)', advance='no') erf(x)
        !$omp end target
        print '(a)', 'after'
        end
    """
    done = xomp("run", write("order.f90", source), stdin="1.0\n")
    assert done.stdout == "before 0.84 after\n", done.stderr


def test_each_mpi_rank_offloads(xomp, write):
    source = """
        use omp_lib
        use mpi, only: mpi_init, mpi_comm_rank, mpi_comm_world, mpi_integer, mpi_sum
        integer :: rank, status, mine, total
        call mpi_init(status)
        call mpi_comm_rank(mpi_comm_world, rank, status)
        !$omp target map(from: mine)
        mine = merge(0, 10**rank, omp_is_initial_device())
        !$omp end target
        call mpi_reduce(mine, total, 1, mpi_integer, mpi_sum, 0, mpi_comm_world, status)
        if (rank == 0) print '(i0)', total
        call mpi_finalize(status)
        end
    """
    folders = subprocess.check_output(["mpicc", "--showme:incdirs"], text=True).split()
    arguments = [write("ranks.f90", source), *(f"-I{f}" for f in folders), "-lmpi_mpifh"]
    wrapped = ["mpifort", "-fopenmp", "ranks.f90", "-o", "ranks"]
    subprocess.run(wrapped, env=os.environ | {"OMPI_FC": "xomp-fortran"}, check=True)
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3"]
    local = {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"}
    for command in ["./ranks"], ["xomp", "run", *arguments]:
        done = subprocess.run(
            [*mpirun, *command], env=os.environ | local, capture_output=True, text=True, timeout=120
        )
        assert done.stdout == "111\n", done.stderr


def test_large_static_arrays_take_no_room_in_the_executable(xomp, write):
    source = """
        real, save :: zeros(1000000000_8)
        real :: ones(2000000) = 1
        zeros(size(zeros, kind=8) - command_argument_count()) = 2
        ones(1 + command_argument_count()) = 3
        print '(2f4.1)', zeros(size(zeros, kind=8)), ones(1) + ones(size(ones))
        end
    """
    built = xomp("build", "-O0", write("large.f90", source), "-o", "large")
    assert built.returncode == 0, built.stderr
    assert os.path.getsize("large") < 4 << 20
    assert subprocess.check_output("./large", text=True) == " 2.0 4.0\n"


def test_local_arrays_may_outgrow_the_usual_stack(xomp, write):
    source = """
        call work()
        contains
        recursive subroutine work()
          integer :: big(10000000)
          big = 1
          print '(i0)', sum(big)
        end subroutine
        end
    """
    assert xomp("run", "-O0", write("deep.f90", source)).stdout == "10000000\n"
