"""A module's symbols by name, and the functions and globals that passes add to it."""

from collections.abc import Sequence
from typing import Literal

from xdsl.dialects.builtin import IntegerAttr, LocationAttr, ModuleOp, StringAttr, i8, i64
from xdsl.dialects.llvm import LLVMArrayType, LLVMFunctionType
from xdsl.ir import Attribute, Block, Operation, Region

from xomp.dialects import llvm

Visibility = Literal["default", "hidden", "protected"]
_VISIBILITIES = ("default", "hidden", "protected")


def symbol_name(op: Operation) -> str | None:
    name = op.get_attr_or_prop("sym_name")
    return name.data if isinstance(name, StringAttr) else None


def module_of(op: Operation) -> ModuleOp:
    """The closest module that is or holds an op."""
    if isinstance(op, ModuleOp):
        return op
    parent = op.parent_op()
    assert parent is not None, "the op is in no module"
    return module_of(parent)


def set_visibility(op: Operation, visibility: Visibility) -> None:
    op.properties["visibility_"] = IntegerAttr(_VISIBILITIES.index(visibility), i64)


class Symbols:
    """An index of one module. Make one for each pass, and add and erase symbols through it."""

    def __init__(self, module: ModuleOp) -> None:
        self.module = module
        self.by_name = {name: op for op in module.ops if (name := symbol_name(op)) is not None}
        self.shared: dict[object, str] = {}
        """Names of the constants made so far, by content."""
        self._suffixes: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.by_name

    def __getitem__(self, name: str) -> Operation:
        return self.by_name[name]

    def unique(self, stem: str) -> str:
        name = stem
        while name in self.by_name:
            self._suffixes[stem] = self._suffixes.get(stem, 0) + 1
            name = f"{stem}.{self._suffixes[stem]}"
        return name

    def add(self, op: Operation) -> None:
        self.module.body.block.add_op(op)
        self.by_name[symbol_name(op) or ""] = op

    def erase(self, name: str) -> None:
        self.module.body.block.erase_op(self.by_name.pop(name))

    def declare(self, name: str, signature: LLVMFunctionType, location: LocationAttr) -> Operation:
        """The function of this name, declared now if it is new."""
        if name not in self.by_name:
            function = llvm.FuncOp(name, signature, llvm.LinkageAttr("external"))
            function.location = location
            self.add(function)
        return self.by_name[name]

    def function(
        self,
        stem: str,
        inputs: Sequence[Attribute],
        output: Attribute | None,
        location: LocationAttr,
        linkage: str = "internal",
    ) -> llvm.FuncOp:
        """A new function with an empty entry block, named `stem` if that name is free."""
        function = llvm.FuncOp(
            self.unique(stem),
            LLVMFunctionType(inputs, output),
            llvm.LinkageAttr(linkage),
            body=Region(Block(arg_types=inputs)),
        )
        function.location = location
        self.add(function)
        return function

    def variable(
        self,
        stem: str,
        type: Attribute,
        location: LocationAttr,
        *,
        value: Attribute | None = None,
        constant: bool = False,
        linkage: str = "internal",
        section: str | None = None,
    ) -> llvm.GlobalOp:
        """A new global. Without `value`, give it an initialiser (see `Builder.define`)."""
        variable = llvm.GlobalOp(
            type, self.unique(stem), linkage, constant=constant, value=value, section=section
        )
        variable.location = location
        self.add(variable)
        return variable

    def string(self, text: str, location: LocationAttr) -> str:
        """The name of a NUL-terminated constant."""
        if text not in self.shared:
            type = LLVMArrayType(len(text.encode(errors="surrogateescape")) + 1, i8)
            value = StringAttr(text + "\0")
            variable = self.variable(
                ".str", type, location, value=value, constant=True, linkage="private"
            )
            self.shared[text] = variable.sym_name.data
        return self.shared[text]
