"""Variants across files, the `error` directive, and what the rules for choices and loops refuse."""

import pytest

from xomp.backend.tools import ToolError
from xomp.frontend.emit import emit_fir

LIBRARY = """module library
  logical, private :: fast = .true.
contains
  integer function which()
    !$omp declare variant(quick) match(device={kind(host)}, user={condition(fast)})
    which = 1
  end function
  integer function quick()
    quick = 2
  end function
end module
"""


def test_a_variant_reaches_a_file_without_directives_through_another_module(xomp, tmp_path):
    texts = {
        "main": "use facade\nprint '(i0)', renamed()\nend\n",
        "facade": "module facade\nuse library, only: renamed => which\nend\n",
        "library": LIBRARY,
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.f90").write_text(text)
    done = xomp("run", *(tmp_path / f"{name}.f90" for name in texts))
    assert (done.stdout, done.stderr) == ("2\n", "")


def test_error_directives_name_their_lines(xomp, tmp_path):
    source = tmp_path / "errors.f90"
    source.write_text(
        """character(*), parameter :: old = "it's old"
        !$omp error severity(warning) message('note: ' // old)
        !$omp error at(execution) severity(warning) message(old)
        !$omp error at(execution) message('enough')
        print *, 'not reached'
        end
        """
    )
    done = xomp("run", source)
    assert (done.stdout, done.returncode) == ("", 1)
    for expected in (
        "2:15: warning: note: it's old",
        "3:15: warning: it's old",
        "4:15: error: enough",
    ):
        assert f"{source}:{expected}\n" in done.stderr


LOOP = "do i = 1, 4\nend do"
REFUSED = {
    "error message('unfinished')": "unfinished",
    "metadirective when(colour={red}: barrier)": "expected a selector",
    "metadirective when(device={speed(high)}: barrier)": "not a trait of the set 'device'",
    "metadirective otherwise(paralel)": "'paralel' is not a directive",
    "begin metadirective otherwise(parallel)": "has no 'end metadirective'",
    "declare variant(absent) match(construct={parallel})": "no procedure 'absent'",
    "declare variant(s) match(user={condition(k > 0)})": "a condition on the local 'k'",
    "declare variant(s) match(construct={dispatch}) append_args(interop(target))": "append_args",
    "dispatch\nk = k + 1": "needs a CALL",
    f"tile sizes(k, 2)\n{LOOP}": "needs 2 perfectly nested DO loops",
    f"unroll partial(2) apply(reverse)\n{LOOP}": "'apply' clause is not supported",
    f"parallel do allocate(k)\n{LOOP}": "'k' is in no clause that makes it private",
    "allocate(k) align(3)": "power of two",
}


@pytest.mark.parametrize("directive", REFUSED)
def test_refusal_names_the_directive(directive, tmp_path):
    source = tmp_path / "refused.f90"
    source.write_text(f"subroutine s(k)\n!$omp {directive}\nend\n")
    with pytest.raises(ToolError, match=rf"refused.f90:2:\d+: error: .*{REFUSED[directive]}"):
        emit_fir([source])
