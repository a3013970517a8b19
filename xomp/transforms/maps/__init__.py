"""Maps: made complete while Fortran's types are known, and then flattened into `tgt` entries."""

from xomp.transforms.stage import Stage

EXPAND: tuple[Stage, ...] = (
    Stage("omp-expand-descriptor-maps", f"{__name__}.expand_descriptors:ExpandDescriptorMapsPass"),
)
COMPLETE: tuple[Stage, ...] = (
    Stage("omp-choose-captures", f"{__name__}.captures:ChooseCapturesPass"),
    Stage("omp-deepen-maps", f"{__name__}.deepen_maps:DeepenMapsPass"),
    Stage("omp-size-maps", f"{__name__}.size_maps:SizeMapsPass"),
)
MAPPERS: tuple[Stage, ...] = (
    Stage(
        "omp-emit-mappers",
        f"{__name__}.mappers:EmitMappersPass",
        lambda options: options.device != "host",
    ),
)
DIRECTIVES: tuple[Stage, ...] = (
    Stage("omp-lower-data-directives", f"{__name__}.data_directives:LowerDataDirectivesPass"),
)
