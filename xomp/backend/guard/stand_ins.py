"""Has a module call the guard's stand-ins, as `--wrap` does for a link."""

from collections.abc import Generator
from contextlib import contextmanager

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.llvm import FuncOp, GlobalOp
from xdsl.ir import Attribute, Operation

from xomp.abi import offload
from xomp.backend.guard import WATCHED
from xomp.backend.llvm_text import nested_modules

_NAMING = frozenset(("sym_name", "callee", "global_name"))


@contextmanager
def watched(module: ModuleOp) -> Generator[None]:
    """For a while, the module calls the guard's stand-ins. A GPU's code cannot."""
    renamed: list[tuple[Operation, str, Attribute]] = []
    for part in module, *nested_modules(module):
        if part.attributes.get(offload.DEVICE_ATTRIBUTE) == StringAttr("cuda"):
            continue
        own = [op for op in part.ops if isinstance(op, FuncOp | GlobalOp)]
        names = set(WATCHED) - {op.sym_name.data for op in own if op.body.blocks}
        for op in (op for symbol in own for op in symbol.walk()):
            for key in _NAMING.intersection(op.properties):
                old = op.properties[key]
                name = old.root_reference if isinstance(old, SymbolRefAttr) else old
                if isinstance(name, StringAttr) and name.data in names:
                    renamed.append((op, key, old))
                    kind = StringAttr if name is old else SymbolRefAttr
                    op.properties[key] = kind(f"__wrap_{name.data}")
    try:
        yield
    finally:
        for op, key, old in renamed:
            op.properties[key] = old
