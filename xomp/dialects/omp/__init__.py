"""The `omp` dialect of MLIR 22. Classes and fields have the names of MLIR's ODS definitions.

Three fields could not keep theirs, as every xDSL op has `name` and `results`: they are
`MapInfoOp.var_name`, `CriticalOp.critical_name` and `YieldOp.values`.
"""

from typing import Any

from xdsl.ir import Attribute, Dialect, Operation

from xomp.dialects.omp import clause_rules as clause_rules
from xomp.dialects.omp import op_rules as op_rules
from xomp.dialects.omp.attributes import *  # noqa: F403
from xomp.dialects.omp.base import OpenMPOp as OpenMPOp
from xomp.dialects.omp.base import RegionOp as RegionOp
from xomp.dialects.omp.control_clauses import *  # noqa: F403
from xomp.dialects.omp.data_clauses import *  # noqa: F403
from xomp.dialects.omp.declaration_ops import *  # noqa: F403
from xomp.dialects.omp.enums import *  # noqa: F403
from xomp.dialects.omp.list_items import LISTED as LISTED
from xomp.dialects.omp.loop_ops import *  # noqa: F403
from xomp.dialects.omp.parsing import OpReader
from xomp.dialects.omp.printing import OpWriter
from xomp.dialects.omp.target_ops import *  # noqa: F403
from xomp.dialects.omp.thread_ops import *  # noqa: F403

OpenMPOp.READER, OpenMPOp.WRITER = OpReader, OpWriter

_CLASSES: list[Any] = [
    value
    for value in tuple(globals().values())
    if isinstance(value, type) and str(vars(value).get("name")).startswith("omp.")
]

# `issubclass` on abstract classes would add a fifth to the time of this import.
OMP = Dialect(
    "omp",
    [kind for kind in _CLASSES if Operation in kind.__mro__],
    [kind for kind in _CLASSES if Attribute in kind.__mro__],
)
