"""Damaged IR gives a located error or object code: never a traceback, a hang or an abort.

`XOMP_MUTANTS=10000` tries that many inputs, and `XOMP_SEED` chooses the first.
"""

import os

from .seeds import load_seeds
from .trial import input_number, try_inputs

FIRST = int(os.environ.get("XOMP_SEED", "0"))
COUNT = int(os.environ.get("XOMP_MUTANTS", "400"))


def test_damaged_ir():
    seeds = load_seeds()
    outcomes = list(try_inputs(range(FIRST, FIRST + COUNT), seeds))
    faults = [
        "input {}: {}\n// made by {}\n{}".format(number, fault, *input_number(number, seeds))
        for number, _, fault in outcomes
        if fault
    ]
    assert not faults, "\n".join(faults)
    # Inputs that all stopped in the parser would prove little.
    assert {"parser", "verifier", "lowering", "compiled"} <= {each.stage for each in outcomes}
