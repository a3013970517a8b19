"""Offloading."""

from xomp.transforms.stage import Stage

REPAIR: tuple[Stage, ...] = ()
DEFER: tuple[Stage, ...] = ()
LOWER: tuple[Stage, ...] = ()
FINISH: tuple[Stage, ...] = ()
