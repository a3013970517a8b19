"""How IR is rewritten: typed patterns, and the driver that applies them."""

from xomp.rewrite.patterns import Pattern, apply_patterns, pattern

__all__ = ["Pattern", "apply_patterns", "pattern"]
