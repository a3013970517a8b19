"""`omp-finish`: drops the declarations that have served, and refuses whatever else is left."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from xomp.analysis.modules import modules_of
from xomp.dialects import omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite.maps import erase_unused_maps


@dataclass(frozen=True)
class FinishPass(ModulePass):
    name = "omp-finish"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for module in modules_of(op):
            for each in (module, *module.ops):
                each.attributes = {k: v for k, v in each.attributes.items() if k[:4] != "omp."}
                if isinstance(each, omp.Declaration):
                    module.body.block.erase_op(each)
        left = [each for each in op.walk() if not each.name.startswith(("llvm.", "builtin.module"))]
        erase_unused_maps(result for each in reversed(left) for result in each.results)
        for each in left:
            if each.parent is not None:
                raise unsupported(f"'{each.name}'", each)
