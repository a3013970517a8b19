"""The host's module and the device's."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp

from xomp.abi import offload
from xomp.dialects import omp


def device_module_of(module: ModuleOp) -> ModuleOp | None:
    nested = (op for op in module.ops if isinstance(op, ModuleOp))
    return next((op for op in nested if offload.DEVICE_ATTRIBUTE in op.attributes), None)


def modules_of(module: ModuleOp) -> Iterator[ModuleOp]:
    """The host's module, and the device's if there is one."""
    yield module
    if device := device_module_of(module):
        yield device


def shares_memory(module: ModuleOp) -> bool:
    requires = module.attributes.get("omp.requires")
    return isinstance(requires, omp.ClauseRequiresAttr) and (
        omp.ClauseRequires.UNIFIED_SHARED_MEMORY in requires.data
    )
