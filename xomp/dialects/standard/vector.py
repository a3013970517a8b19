"""MLIR's custom syntax for `vector.print`."""

from xdsl.dialects import vector as xdsl

from xomp.dialects.extend import merge, rare_extension


@rare_extension
class PrintOp(xdsl.PrintOp):
    assembly_format = "$source `:` type($source) attr-dict"


DIALECT = merge(xdsl.Vector, (PrintOp,))
