"""Offloading: maps, mappers, data directives, kernels and the device module."""

from xomp.transforms.stage import Stage

_HERE = "xomp.transforms.offload"

REPAIR: tuple[Stage, ...] = (
    Stage("omp-expand-descriptor-maps", f"{_HERE}.expand_descriptors:ExpandDescriptorMapsPass"),
    Stage("omp-repair-maps", f"{_HERE}.repair_maps:RepairMapsPass"),
    Stage("omp-choose-captures", f"{_HERE}.captures:ChooseCapturesPass"),
    Stage("omp-deepen-maps", f"{_HERE}.deepen_maps:DeepenMapsPass"),
    Stage("omp-size-maps", f"{_HERE}.size_maps:SizeMapsPass"),
)
DEFER: tuple[Stage, ...] = (
    Stage("omp-defer-targets", f"{_HERE}.defer:DeferTargetsPass"),
    Stage("omp-limit-target-threads", f"{_HERE}.thread_limit:LimitTargetThreadsPass"),
)
LOWER: tuple[Stage, ...] = (
    Stage(
        "omp-emit-mappers",
        f"{_HERE}.mappers:EmitMappersPass",
        lambda options: options.device != "host",
    ),
    Stage("omp-outline-kernels", f"{_HERE}.outline:OutlineKernelsPass"),
    Stage("omp-lower-data-directives", f"{_HERE}.data_directives:LowerDataDirectivesPass"),
)
REGISTER: tuple[Stage, ...] = (
    Stage("omp-register-device", f"{_HERE}.register:RegisterDevicePass"),
)
FINISH: tuple[Stage, ...] = (Stage("omp-finish", f"{_HERE}.finish:FinishPass"),)
