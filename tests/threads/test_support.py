"""docs/constructs.md says what the compiler does."""

import re
import subprocess
from pathlib import Path

import pytest

from xomp.dialects import omp
from xomp.dialects.omp.clause_names import clauses_among
from xomp.transforms.threads.clauses import HANDLED

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/constructs.md").read_text()


def table(heading):
    """The rows under a heading, each cell as the list of its code spans."""
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    return [[re.findall("`(.*?)`", cell) for cell in row] for row in rows]


def test_the_page_lists_every_clause_of_every_op():
    expected = {}
    for op, handled in HANDLED.items():
        definition = op.get_irdl_definition()
        clauses = clauses_among([*dict(definition.operands), *definition.properties])
        assert clauses >= set(handled)
        expected[op.name] = (sorted(handled), sorted(clauses - set(handled)))
    assert {op: (yes, no) for (op,), yes, no in table("Clauses of each op")} == expected


def test_no_op_with_clauses_escapes_the_check():
    with_clauses = {op for op in omp.OMP.operations if any(op.clause_templates())}
    unchecked = {op.name for op in with_clauses - HANDLED.keys()}
    assert unchecked <= {
        *("omp.cancellation_point", "omp.declare_mapper.info", "omp.map.bounds", "omp.map.info")
    }


@pytest.mark.parametrize("engine", ["native", "interp"])
@pytest.mark.parametrize("name", ["and-carry-on", "everything", "from-callee", "search"])
def test_programs_agree_with_cancellation_on(xomp, name, engine):
    program = ROOT / "tests/programs/host" / f"cancel-{name}.f90"
    done = xomp("run", "--engine", engine, program, env={"OMP_CANCELLATION": "true"})
    assert done.stdout == program.with_suffix(".out").read_text(), done.stderr


def test_a_league_keeps_the_sizes_of_nested_regions(xomp, tmp_path):
    source = tmp_path / "sizes.f90"
    source.write_text(
        """use omp_lib
        !$omp teams num_teams(3)
        !$omp end teams
        !$omp parallel
        !$omp parallel
        if (omp_get_thread_num() + omp_get_ancestor_thread_num(1) == 0) &
          print '(i0,1x,i0)', omp_get_team_size(1), omp_get_team_size(2)
        !$omp end parallel
        !$omp end parallel
        end
        """
    )
    done = xomp("run", source, env={"OMP_NUM_THREADS": "3,2"})
    assert (done.stdout, done.stderr) == ("3 2\n", "")


@pytest.mark.parametrize("engine", ["native", "interp"])
def test_the_thread_limit_bounds_each_team_and_not_the_league(xomp, engine, tmp_path):
    source = tmp_path / "limit.f90"
    source.write_text(
        """use omp_lib
        integer :: sizes(0:3)
        !$omp teams num_teams(4)
        !$omp parallel num_threads(3)
        if (omp_get_thread_num() == 0) sizes(omp_get_team_num()) = omp_get_num_threads()
        !$omp end parallel
        !$omp end teams
        print '(4i2)', sizes
        end
        """
    )
    done = xomp("run", "--engine", engine, source, env={"OMP_THREAD_LIMIT": "2"})
    assert (done.stdout, done.stderr) == (" 2 2 2 2\n", "")


def test_a_league_works_with_code_from_another_compiler(xomp, tmp_path):
    """C sees each team, and finds libomp as it would without the league."""
    (tmp_path / "other.c").write_text(
        """#include <pthread.h>
        int omp_get_team_num(void), omp_get_max_threads(void), omp_pause_resource_all(int);
        void mark_(int *seen) { seen[omp_get_team_num()]++; }
        static void *ask(void *n) { *(int *)n = omp_get_max_threads(); return 0; }
        void afterwards_(int *n) {
          pthread_t thread;
          pthread_create(&thread, 0, ask, n);
          pthread_join(thread, 0);
          omp_pause_resource_all(2);
        }
        """
    )
    subprocess.run(["cc", "-c", "other.c"], cwd=tmp_path, check=True)
    (tmp_path / "main.f90").write_text(
        """use omp_lib
        integer :: seen(9) = 0
        !$omp teams num_teams(9)
        !$omp parallel num_threads(1)
        if (.not. omp_in_parallel()) call mark(seen)
        !$omp end parallel
        !$omp parallel num_threads(2)
        !$omp masked
        if (omp_get_active_level() == 1) call mark(seen)
        !$omp end masked
        !$omp end parallel
        !$omp end teams
        call afterwards(n)
        !$omp parallel reduction(+: n)
        n = n + 10
        !$omp end parallel
        print '(l1,i3)', all(seen == 2), n
        end
        """
    )
    done = xomp("run", "main.f90", "other.o", cwd=tmp_path, env={"OMP_NUM_THREADS": "3"})
    assert (done.stdout, done.stderr) == ("T 33\n", "")
