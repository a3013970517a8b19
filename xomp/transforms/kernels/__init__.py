"""Recognises the shape of each target region, which decides how it is launched.

`analysis.kernel_nest` finds the constructs that are a region's only work, `patterns.py` is the
table of the shapes that matter, and `classify.py` and `host_eval.py` are the two clients of both.
"""

from xomp.transforms.stage import Stage

ADOPT = (Stage("omp-adopt-xdsl-ops", "xomp.transforms.kernels.adopt:AdoptXdslOpsPass"),)
CLASSIFY = (
    Stage("omp-read-resident-bounds", f"{__name__}.resident_bounds:ReadResidentBoundsPass"),
    Stage("omp-classify-kernels", "xomp.transforms.kernels.classify:ClassifyKernelsPass"),
)
