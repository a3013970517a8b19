"""Code of our own for the simple routines of flang-rt: faster on a CPU, and needed on a GPU."""

from xomp.transforms.stage import Stage

STAGES: tuple[Stage, ...] = (
    Stage(
        "fir-inline-runtime-calls",
        f"{__name__}.inline:InlineRuntimeCallsPass",
        # The checker names a fault after the user's call, and knows what flang-rt accesses.
        lambda options: options.device == "cuda" or (options.optimize and not options.check),
    ),
)
