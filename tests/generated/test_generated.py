"""Generated programs print what Python says they must, in both engines, at -O0 and -O3.

`XOMP_GENERATED=40` runs that many batches of each kind, and `XOMP_SEED` chooses the first.
"""

import os

import pytest

from . import arrays, loops
from .cases import example, examples, failures
from .maps import map_cases, module_of
from .records import families

FIRST = int(os.environ.get("XOMP_SEED", "0"))
every_batch = pytest.mark.parametrize(
    "batch", range(FIRST, FIRST + int(os.environ.get("XOMP_GENERATED", "1")))
)
LOOP_CASES, MAP_CASES, ARRAY_CASES = 20, 10, 6


@pytest.mark.parametrize("level", [0, 3])
@every_batch
def test_loops(xomp, tmp_path, batch, level):
    cases = examples(loops.loop_cases(), LOOP_CASES, batch)
    assert not (found := failures(xomp, tmp_path, loops.MODULE, cases, level)), "\n".join(found)


@pytest.mark.parametrize("level", [0, 3])
@every_batch
def test_maps(xomp, tmp_path, batch, level):
    family = example(families(), batch)
    cases = examples(map_cases(family), MAP_CASES, batch)
    assert not (found := failures(xomp, tmp_path, module_of(family), cases, level)), "\n".join(
        found
    )


@pytest.mark.parametrize("level", [0, 3])
@every_batch
def test_arrays(xomp, tmp_path, batch, level):
    cases = examples(arrays.array_cases(), ARRAY_CASES, batch)
    assert not (found := failures(xomp, tmp_path, arrays.MODULE, cases, level)), "\n".join(found)
