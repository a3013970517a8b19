"""`cf.cond_br` with branch weights."""

from xdsl.dialects import cf as xdsl
from xdsl.dialects.builtin import I32, DenseArrayBase
from xdsl.irdl import opt_prop_def

from xomp.dialects.extend import merge, rare_extension


@rare_extension
class ConditionalBranchOp(xdsl.ConditionalBranchOp):
    branch_weights = opt_prop_def(DenseArrayBase[I32])
    assembly_format = (
        "$cond (`weights` `(` $branch_weights^ `)`)? `,`"
        " $then_block (`(` $then_arguments^ `:` type($then_arguments) `)`)? `,`"
        " $else_block (`(` $else_arguments^ `:` type($else_arguments) `)`)? attr-dict"
    )


DIALECT = merge(xdsl.Cf, (ConditionalBranchOp,))
