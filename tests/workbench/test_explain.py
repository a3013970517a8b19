"""`xomp explain` as JSON, and its formulas. Its text is tested in tests/filecheck/explain."""

import json
from pathlib import Path

import pytest

from xomp.analysis.formulas import Formula

EXAMPLES = Path(__file__).parents[2] / "examples"


def regions(xomp, *words, **settings):
    done = xomp("explain", "--format", "json", *words, **settings)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["regions"]


def test_kernels(xomp):
    loop, serial, _ = regions(xomp, "kernels.f90", cwd=EXAMPLES)
    assert (loop["directive"]["file"], loop["directive"]["line"]) == ("kernels.f90", 7)
    assert (loop["kernel"]["type"], loop["kernel"]["obstacle"]) == ("spmd", None)
    assert {"operand": "loop_upper_bounds", "values": ["n"]} in loop["host_values"]
    section = loop["maps"][0]
    assert (section["flags"], section["bytes"], section["size"]) == (["from"], None, "4*n")
    assert serial["kernel"]["type"] == "generic"
    assert serial["kernel"]["obstacle"]["statement"]["text"] == "total = 0"


def test_the_pipeline_is_the_users(xomp):
    pipeline = ("-p", "omp-lower{oversubscribed=true}")
    assert regions(xomp, *pipeline, EXAMPLES / "kernels.f90")[0]["kernel"]["type"] == "spmd_no_loop"


def test_nested_mappers(xomp):
    (region,) = regions(xomp, EXAMPLES / "nested-mappers.mlir")
    ((_, sheet),) = [folder["children"] for folder in region["maps"][0]["children"]]
    leaves = [
        (m["name"], m["role"], m["flags"], m["bytes"]) for m in sheet["children"][0]["children"]
    ]
    assert sheet["mapper"] == "page"
    assert leaves == [
        ("page.seed", "member", ["to"], 4),
        ("page.words", "pointee", ["to", "from"], 16),
    ]


def test_source_text_is_quoted_as_text(xomp, tmp_path):
    source = tmp_path / 'a "b".F90'
    source.write_bytes(
        b"!$omp target &\r\n!$omp& map(i)\r\ni = 1 ! \x1b[2J \xff\r\n!$omp end target\r\nend"
    )
    shown = xomp("explain", source).stdout
    assert f"{source}:1: !$omp target map(i)\n" in shown
    assert "i = 1 ! \\x1b[2J" in shown


def test_nothing_to_explain(xomp, tmp_path):
    (tmp_path / "empty.f90").write_text("end")
    assert xomp("explain", tmp_path / "empty.f90").stdout == "no target regions\n"


N, M, ONE, TWO = map(Formula.of, ("n", "m", 1, 2))


@pytest.mark.parametrize(
    ("formula", "text", "value"),
    [
        (N - ONE + ONE, "n", -7),
        (ONE - TWO * N, "-2*n + 1", 15),
        ((N + M) * (N - M), "n*n - m*m", 40),
        (TWO * Formula.call("div", N, TWO), "2*(n/2)", -6),
        (Formula.call("div", N - ONE, TWO * M), "(n - 1)/(2*m)", -1),
        (Formula.call("max", ONE, TWO) - TWO, "0", 0),
    ],
    ids=str,
)
def test_a_formula_reads_and_computes_as_fortran(formula, text, value):
    assert (str(formula), formula.value({"n": -7, "m": 3})) == (text, value)
