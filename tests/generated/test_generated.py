"""Generated programs print what Python says they must, in both engines, at -O0 and -O3.

`XOMP_GENERATED=40` runs that many batches of each kind, and `XOMP_SEED` chooses the first.
"""

import os

import pytest

from . import arrays, constructs, loops, variables
from .cases import accepted_by_gfortran, example, examples, failures, gfortran, xomp_at
from .maps import map_cases, module_of
from .records import families

FIRST = int(os.environ.get("XOMP_SEED", "0"))
every_batch = pytest.mark.parametrize(
    "batch", range(FIRST, FIRST + int(os.environ.get("XOMP_GENERATED", "1")))
)
every_level = pytest.mark.parametrize("level", [0, 3])
LOOP_CASES, MAP_CASES, ARRAY_CASES, CONSTRUCT_CASES = 20, 10, 6, 40


def assert_right(runs, folder, module, cases):
    assert not (found := failures(runs, folder, module, cases)), "\n".join(found)


@every_level
@every_batch
def test_loops(xomp, tmp_path, batch, level):
    cases = examples(loops.loop_cases(), LOOP_CASES, batch)
    assert_right(xomp_at(xomp, level), tmp_path, loops.MODULE, cases)


@every_level
@every_batch
def test_maps(xomp, tmp_path, batch, level):
    family = example(families(), batch)
    cases = examples(map_cases(family), MAP_CASES, batch)
    assert_right(xomp_at(xomp, level), tmp_path, module_of(family), cases)


@every_level
@every_batch
def test_arrays(xomp, tmp_path, batch, level):
    cases = examples(arrays.array_cases(), ARRAY_CASES, batch)
    assert_right(xomp_at(xomp, level), tmp_path, arrays.MODULE, cases)


@every_level
@every_batch
def test_constructs(xomp, tmp_path, batch, level):
    cases = examples(constructs.construct_cases(), CONSTRUCT_CASES, batch)
    assert_right(xomp_at(xomp, level), tmp_path, variables.MODULE, cases)


@every_batch
def test_model_of_constructs_agrees_with_gfortran(tmp_path, batch):
    cases = examples(constructs.construct_cases(), CONSTRUCT_CASES, batch)
    cases = [case for case in cases if case.suits_gfortran]
    cases = accepted_by_gfortran(tmp_path, variables.MODULE, cases)
    assert len(cases) >= CONSTRUCT_CASES // 5
    assert_right(gfortran, tmp_path, variables.MODULE, cases)
