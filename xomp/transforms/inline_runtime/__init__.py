"""Inline code for simple calls of flang-rt."""

from xomp.transforms.stage import Stage

STAGES: tuple[Stage, ...] = ()
