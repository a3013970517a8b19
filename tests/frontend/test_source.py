"""The front end reads files as people write them, and its messages name the user's own lines."""

import pytest

from xomp.backend.tools import ToolError
from xomp.dialects.context import make_context
from xomp.dialects.diagnostics import CompileError, place_of
from xomp.driver.options import Options
from xomp.frontend.blame import blame
from xomp.frontend.compound import peel
from xomp.frontend.emit import respell_and_compile
from xomp.frontend.flang import Flang, FlangError
from xomp.frontend.load import load
from xomp.frontend.source import Source
from xomp.frontend.tree import Directive, Loop, Unit


@pytest.fixture
def read(tmp_path):
    def read(text, name="p.f90"):
        (tmp_path / name).write_bytes(text.encode())
        return Source(Flang(tmp_path / name, Options(level=0), tmp_path))

    return read


def directives(source):
    return [(each.place.line, str(each)) for each in source.root.find(Directive)]


def lines_of(source, op_name):
    module = load(respell_and_compile(source), "p", make_context())
    return [place_of(op)[:2] for op in module.walk() if op.name == op_name]


def test_free_form_continuations_and_end_clauses(read):
    source = read(
        "x = 1; print *, 'not !$omp; a &\r\n  &directive'\r\n"
        "!$OMP Do Private(a, & ! why\r\n! a comment\r\n!$omp& b), schedule (static)\r\n"
        "outer: do i = 1, 2\r\nend do outer\r\n!$omp enddo nowait\r\nend\r\n"
    )
    assert directives(source) == [(3, "do private(a,  b) schedule(static) nowait")]
    (loop,) = source.root.find(Directive)[0].loops()
    assert loop.control == ("i", "1", "2", "1")


def test_fixed_form_with_shared_labels(read):
    source = read(
        "      realfunction f(a)\nc$omp paralleldo\n*$omp+ collapse(2)\n      DO 10 I=1,2\n"
        f"{'      do10j=1,i':72}SEQ\n\tdo20k=1.5\n   10 continue\n      end\n",
        "p.f",
    )
    assert directives(source) == [(2, "parallel do collapse(2)")]
    assert [loop.control.last for loop in source.root.find(Loop)] == ["2", "i"]
    assert [unit.name for unit in source.root.find(Unit)] == ["f"]


def test_a_block_needs_no_end_directive(read):
    source = read(
        "!$omp parallel\n!$omp parallel\nblock\nend block\nx = 1\n!$omp end parallel\nend\n"
    )
    assert [len(each.body) for each in source.root.find(Directive)] == [2, 1]


def test_peeling_gives_each_construct_its_clauses(read):
    source = read(
        "!$omp target parallel do reduction(+: s) private(t) if(parallel: c) nowait\n"
        "do i = 1, 2\nend do\nend\n"
    )
    (directive,) = source.root.find(Directive)
    peel(directive)
    peel(directive)
    assert [text for _, text in directives(source)] == [
        "target map(tofrom: s) nowait",
        "parallel if(parallel: c)",
        "do reduction(+: s) private(t)",
    ]


@pytest.mark.parametrize("name", ["a b.f90", 'say "é".F90', "fixed.f"])
def test_respelled_code_keeps_its_lines(read, tmp_path, name):
    (tmp_path / "part.inc").write_text("\n!$omp target update to(a(1:N:2))\n")
    source = read(
        f"#define N {'1+' * 25}1\n      real a(N)\n      include 'part.inc'\n"
        "!$omp target update from(a(1:N:2), a(2:N:2))\n      end\n",
        name,
    )
    expected = [(str(tmp_path / "part.inc"), 2), (str(tmp_path / name), 4)]
    assert lines_of(source, "omp.target_update") == expected


def test_an_error_in_a_respelled_file_names_the_users_line(read):
    source = read("!$omp nothing\nx = 1 + &\n  .true.\ny = 'a' * 2\nend\n")
    with pytest.raises(FlangError, match=r"p.f90:2:5: error(.|\n)*p.f90:4:5: error"):
        respell_and_compile(source)


def test_the_audit_refuses_what_flang_lost(read):
    source = read(
        "integer :: a(2)\n\n!$omp teams distribute parallel do simd firstprivate(a)\n"
        "do i = 1, 2\na(i) = 1\nend do\nend\n"
    )
    emitted = respell_and_compile(source, rules=())
    with pytest.raises(CompileError, match=r"p.f90:3:7: error: Flang has lost 'a' of the 'firstp"):
        load(emitted, "p", make_context())


def test_a_crash_is_blamed_on_its_directive(read):
    source = read(
        "!$omp barrier\n!$omp task\nblock\nreal :: x\n!$omp parallel\nx = 1\n!$omp end parallel\n"
        "end block\n!$omp barrier\nend\n"
    )
    with pytest.raises(FlangError) as crash:
        respell_and_compile(source, rules=())
    error = blame(crash.value, source)
    assert isinstance(error, ToolError)
    assert "p.f90:5:7: error: Flang cannot compile this 'parallel' directive" in str(error)
    assert "fault of Flang; to get round it, move the body" in str(error)
