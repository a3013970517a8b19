"""How IR is rewritten: typed patterns, the driver that applies them, and the `Builder`."""

from xomp.rewrite.arithmetic import INDEX, Operand, ptr
from xomp.rewrite.builder import Builder
from xomp.rewrite.llvm_ops import struct
from xomp.rewrite.patterns import Pattern, apply_patterns, pattern

__all__ = ["INDEX", "Builder", "Operand", "Pattern", "apply_patterns", "pattern", "ptr", "struct"]
