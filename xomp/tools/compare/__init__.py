"""`xomp compare`: does a pipeline keep a program's output, and what does it do to its costs?

`measure.py` builds and runs the two programs. Its records are also the JSON.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict

from xomp.driver.options import Inputs, Options
from xomp.tools.compare.measure import measure_both
from xomp.tools.compare.text import as_text


def compare(
    inputs: Inputs, options: Options, argv: Sequence[str], repeat: int, seeds: int, format: str
) -> int:
    """Prints the comparison. The status is 0 if the outputs agree, and 2 if there are none."""
    result = measure_both(inputs, options, argv, repeat, seeds)
    print(json.dumps(asdict(result), indent=2) if format == "json" else as_text(result))
    return {"agree": 0, "differ": 1, "both failed": 2}[result.verdict]
