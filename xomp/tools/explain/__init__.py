"""`xomp explain`: how each target region is launched and why, and what data it moves.

The answers are read from the IR of a real compilation, at the last point where it has Fortran's
names. `regions.py` and `maps.py` gather them as plain records, which are also the JSON.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from xomp.driver.options import Options


def explain(sources: Sequence[Path], options: Options, format: str) -> str:
    from xomp.tools.explain.regions import explain_regions
    from xomp.tools.explain.text import as_text

    regions = explain_regions(sources, options)
    if format == "json":
        return json.dumps({"regions": [asdict(region) for region in regions]}, indent=2)
    return as_text(regions)
