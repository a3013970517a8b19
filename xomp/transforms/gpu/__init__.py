"""GPU kernels."""

from xomp.transforms.stage import Stage

LOWER: tuple[Stage, ...] = ()
