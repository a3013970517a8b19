"""`omp-lower`: the one lowering, from `fir` and `omp` to `llvm`, as a list of stages."""

from collections.abc import Callable
from dataclasses import dataclass, fields

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.diagnostics import CompileError, internal_error, place_of_failure
from xomp.dialects.reader import verify_module
from xomp.transforms import codegen, gpu, inline_runtime, kernels, offload, optimize, threads
from xomp.transforms.stage import Device, Stage

STAGES: tuple[Stage, ...] = (
    # On FIR, where Fortran's types are still known.
    *kernels.ADOPT,
    *threads.BEFORE_PRUNING,
    *codegen.PRUNE,
    Stage(
        "fir-name-accesses",
        "xomp.transforms.name_accesses:NameAccessesPass",
        lambda options: options.check,
    ),
    *threads.NORMALIZE,
    *kernels.CLASSIFY,
    *offload.REPAIR,
    *inline_runtime.STAGES,
    *optimize.ON_FIR,
    *codegen.TO_LLVM,
    # On `omp` over `llvm`.
    *threads.EXPAND,
    *offload.DEFER,
    Stage("omp-privatize", "xomp.transforms.privatize:PrivatizePass"),
    *offload.LOWER,
    *gpu.LOWER,
    *optimize.ON_OMP,
    *threads.LOWER,
    # On `llvm` alone.
    *offload.REGISTER,
    *optimize.ON_LLVM,
    *offload.FINISH,
)


@dataclass(frozen=True)
class LowerPass(ModulePass):
    """Lowers to the `llvm` dialect: host code, and a nested module for the device."""

    name = "omp-lower"

    device: Device = "cpu"
    oversubscribed: bool = False
    """Assume a GPU thread for every iteration, which permits `spmd_no_loop`."""
    optimize: bool = True
    check: bool = False
    """Name each access as the user wrote it, for the checker."""
    skip: tuple[str, ...] = ()
    """Stages to leave out."""
    until: str | None = None
    """Stop after this stage. A later `omp-lower` carries on from there."""

    def passes(self) -> list[ModulePass]:
        """The stages that these options select, each given the options that it has a field for."""
        names = [stage.name for stage in STAGES]
        last = self.until or names[-1]
        for name in (*self.skip, last):
            if name not in names:
                raise CompileError(f"omp-lower has no stage '{name}'; it has {', '.join(names)}")
        selected = [
            stage.load()
            for stage in STAGES[: names.index(last) + 1]
            if stage.when(self) and stage.name not in self.skip
        ]
        options = vars(self)
        return [
            stage(**{f.name: options[f.name] for f in fields(stage) if f.name in options})
            for stage in selected
        ]

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        # Stricter than xDSL's own check, which passes IR that would crash a stage.
        verify_module(op)
        for stage in self.passes():
            apply_stage(stage, ctx, op)


def apply_stage(stage: ModulePass, ctx: Context, module: ModuleOp) -> None:
    """Gives every failure a place in the source."""
    try:
        stage.apply(ctx, module)
    except CompileError:
        raise
    except Exception as error:
        # `abi` is slow to import, and by now a stage has done so.
        from xomp.abi.layout import LayoutError

        if isinstance(error, LayoutError | VerifyException):
            raise CompileError(str(error), place_of_failure(error) or module) from None
        raise internal_error(error, module) from error


PASSES: dict[str, Callable[[], type[ModulePass]]] = {
    LowerPass.name: lambda: LowerPass,
    **{stage.name: stage.load for stage in STAGES},
}
