"""Recipes that call the procedures of `respell.reduction_procedures` on each element.

A recipe works by reference: on a scalar of a fixed size, or else on a descriptor of any bounds.
"""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from zlib import crc32

from xdsl.dialects import func
from xdsl.dialects.builtin import IntegerAttr, NoneType, UnitAttr, i8, i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.traits import NoMemoryEffect

from xomp.abi.names import GLOBAL_SCOPE
from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.lookup import lookup_symbol
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder

_ANY_BOX = fir.BoxType(NoneType())
_RUNTIME = {
    "_FortranAInitialize": (_ANY_BOX, fir.ReferenceType(i8), i32),
    "_FortranADestroy": (_ANY_BOX,),
}


@dataclass
class Recipe:
    stem: str
    scope: str
    reads_original: bool
    type: Attribute
    """Of the variable that the construct reduces: a scalar, or a box."""
    user: Operation
    symbols: Symbols

    @property
    def element(self) -> Attribute:
        return fir.scalar_type(self.type)

    @property
    def has_box(self) -> bool:
        return isinstance(self.type, fir.BaseBoxType)

    def declare(self) -> str:
        """Gives the recipe's name, having added it to the module if it is new."""
        name = f"{self.stem}_{crc32(str(self.type).encode()):08x}"
        if name not in self.symbols:
            recipe = omp.DeclareReductionOp.of(
                location=self.user.location,
                attributes={"xomp.reads_original": UnitAttr()} if self.reads_original else {},
                sym_name=name,
                type=fir.ReferenceType(self.type),
                byref_element_type=fir.data_type(self.type),
            )
            self._fill(recipe)
            top = self.symbols.module.body.block
            top.insert_op_before(recipe, next(iter(top.ops)))
            self.symbols.by_name[name] = recipe
        return name

    def _fill(self, recipe: omp.DeclareReductionOp) -> None:
        facts = self._facts()
        with self._region(recipe.allocRegion, 0) as (b, values):
            values.append(b.alloca(self.type))
        with self._region(recipe.initializerRegion, 2) as (b, values):
            original, copy = values.pop(0), values[0]
            if self.has_box:
                b.store(self._allocate(b, b.load(original)), copy)
            if facts and facts.no_init is None:
                nowhere = b.zero(fir.ReferenceType(i8))
                b.call_function(
                    self._runtime("_FortranAInitialize"), self._box(b, copy), nowhere, 0
                )
            self._for_each(b, "start", copy, original)
        with self._region(recipe.reductionRegion, 2) as (b, values):
            self._for_each(b, "combine", values[0], values.pop())
        must_destroy = facts is not None and facts.no_destroy is None
        if must_destroy or self.has_box:
            with self._region(recipe.cleanupRegion, 1) as (b, values):
                box = self._box(b, values.pop())
                if must_destroy:
                    b.call_function(self._runtime("_FortranADestroy"), box)
                if self.has_box:
                    data = b.cast(b.box_address(box), fir.HeapType(fir.data_type(self.type)))
                    b.op(fir.FreeMemOp, [data])
        if self.has_box:
            with self._region(recipe.dataPtrPtrRegion, 1) as (b, values):
                type = fir.LLVMPointerType(fir.ReferenceType(fir.data_type(self.type)))
                field = IntegerAttr(fir.BoxField.BASE_ADDR, i32)
                values.append(b.value(fir.BoxOffsetOp, [values.pop()], type, field=field))

    @contextmanager
    def _region(self, region: Region, arity: int) -> Generator[tuple[Builder, list[SSAValue]]]:
        """The list starts as the region's arguments, and is left as what it yields."""
        region.add_block(block := Block(arg_types=[fir.ReferenceType(self.type)] * arity))
        b = Builder(self.symbols, block, self.user.location, on_fir=True)
        values = list[SSAValue](block.args)
        yield b, values
        b.insert(omp.YieldOp.create(operands=values))

    def _facts(self) -> fir.TypeInfoOp | None:
        if not isinstance(record := self.element, fir.RecordType):
            return None
        facts = self.symbols.by_name.get(record.type_name)
        return facts if isinstance(facts, fir.TypeInfoOp) else None

    def _box(self, b: Builder, variable: SSAValue) -> SSAValue:
        return b.load(variable) if self.has_box else b.embox(variable, fir.BoxType(self.type))

    def _allocate(self, b: Builder, mold: SSAValue) -> SSAValue:
        shape, lengths, data = b.dimensions(mold), b.lengths(mold), fir.data_type(self.type)
        memory = fir.AllocMemOp.build(
            operands=[lengths, [extent for _, extent, _ in shape]],
            result_types=[fir.HeapType(data)],
            properties={"in_type": data},
        )
        return b.embox(b.insert(memory)[0], self.type, shape, lengths)

    def _for_each(self, b: Builder, role: str, *variables: SSAValue) -> None:
        callee = self._procedure(role)
        host = self._host_variables(b, callee)
        boxes = [b.load(variable) for variable in variables] if self.has_box else []
        extents = [extent for _, extent, _ in b.dimensions(boxes[0])] if boxes else []
        with b.each_element(extents) as indices:
            elements = [self._element(b, box, indices) for box in boxes] or variables
            if isinstance(type := self.element, fir.CharacterType):
                (length,) = b.lengths(boxes[0]) if type.length is None else [b.index(type.length)]
                pair = fir.BoxCharType(type.kind)
                elements = [b.value(fir.EmboxCharOp, [e, length], pair) for e in elements]
            b.call_function(callee, *elements, *host)

    def _element(self, b: Builder, box: SSAValue, indices: Sequence[SSAValue]) -> SSAValue:
        if not indices:
            return b.box_address(box)
        types = [fir.ReferenceType(self.element)]
        operands = [box, None, None, indices, ()]
        return b.insert(fir.ArrayCoorOp.build(operands=operands, result_types=types))[0]

    def _procedure(self, role: str) -> func.FuncOp:
        name = f"P{self.stem}_{role}"
        for op in self.symbols.module.ops:
            if isinstance(op, func.FuncOp) and op.sym_name.data.endswith(name):
                return op
        type = self.element
        is_text = isinstance(type, fir.CharacterType)
        dummy = fir.BoxCharType(type.kind) if is_text else fir.ReferenceType(type)
        return self._external(GLOBAL_SCOPE + self.scope + name, (dummy, dummy))

    def _runtime(self, name: str) -> func.FuncOp:
        found = self.symbols.by_name.get(name)
        return found if isinstance(found, func.FuncOp) else self._external(name, _RUNTIME[name])

    def _external(self, name: str, inputs: Sequence[Attribute]) -> func.FuncOp:
        declaration = func.FuncOp.external(name, inputs, [])
        declaration.location = self.user.location
        self.symbols.add(declaration)
        return declaration

    def _host_variables(self, b: Builder, callee: func.FuncOp) -> list[SSAValue]:
        """An internal procedure takes the addresses of its host's variables. A recipe has none."""
        if len(inputs := callee.function_type.inputs.data) == 2:
            return []
        if _is_used(callee.args[-1], {callee}):
            raise unsupported(
                "a reduction whose procedures use a variable of their host", self.user
            )
        return [b.spill(b.zero(fir.unwrap_reference(inputs[2])))]


def _is_used(value: SSAValue, callers: set[Operation]) -> bool:
    """Whether anything comes of the host's variables, here or in what they are passed on to."""
    for op in (use.operation for use in value.uses):
        if callee := _internal_callee(op, value):
            if callee not in callers and _is_used(callee.args[-1], {*callers, callee}):
                return True
        elif (derived := _derived(op)) is None or any(_is_used(each, callers) for each in derived):
            return True
    return False


def _derived(op: Operation) -> Sequence[SSAValue] | None:
    """An internal procedure describes each variable of its host, whether it uses it or not."""
    if isinstance(op, fir.ResultOp) and isinstance(branch := op.parent_op(), fir.IfOp):
        return branch.results
    if isinstance(op, fir.IfOp) and op.results:
        return op.results
    is_inert = isinstance(op, fir.LoadOp | fir.DeclareOp) or op.has_trait(NoMemoryEffect)
    return op.results if is_inert and op.results else None


def _internal_callee(op: Operation, host_variables: SSAValue) -> func.FuncOp | None:
    is_tuple = fir.unwrap_reference(host_variables.type).name == "tuple"
    if not (is_tuple and isinstance(op, fir.CallOp) and op.callee):
        return None
    callee = lookup_symbol(op, op.callee)
    return callee if isinstance(callee, func.FuncOp) and callee.body.blocks else None
