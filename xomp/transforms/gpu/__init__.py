"""Kernels for NVIDIA GPUs, which call no OpenMP runtime: a team is a block of threads.

`plan` settles how each kernel runs, and `grid` sizes its launch. `lower` turns constructs into
plain code. `share_locals` moves the variables that other threads must reach off the stack.
`library` binds the calls that are left, and refuses what a GPU cannot do.
"""

from xomp.transforms.stage import Options, Stage


def _for_gpu(options: Options) -> bool:
    return options.device == "cuda"


LOWER: tuple[Stage, ...] = (
    Stage("gpu-plan-kernels", f"{__name__}.plan:PlanKernelsPass", _for_gpu),
    Stage("omp-to-gpu", f"{__name__}.lower:ToGpuPass", _for_gpu),
    Stage("gpu-share-locals", f"{__name__}.share_locals:ShareLocalsPass", _for_gpu),
    Stage("gpu-bind-library", f"{__name__}.library:BindLibraryPass", _for_gpu),
)
