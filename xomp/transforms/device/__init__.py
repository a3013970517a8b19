"""Target regions: their tasks, kernels and launches, and the module of device code."""

from xomp.transforms.stage import Stage

DEFER: tuple[Stage, ...] = (
    Stage("omp-defer-targets", f"{__name__}.defer:DeferTargetsPass"),
    Stage("omp-limit-target-threads", f"{__name__}.thread_limit:LimitTargetThreadsPass"),
)
OUTLINE: tuple[Stage, ...] = (
    Stage("omp-outline-kernels", f"{__name__}.outline:OutlineKernelsPass"),
)
REGISTER: tuple[Stage, ...] = (
    Stage("omp-register-device", f"{__name__}.register:RegisterDevicePass"),
)
FINISH: tuple[Stage, ...] = (Stage("omp-finish", f"{__name__}.finish:FinishPass"),)
