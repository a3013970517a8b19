"""Gives a construct a copy of its own of a variable that Flang has left shared."""

from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from xomp.analysis.addresses import Link, declaration_of
from xomp.dialects import fir, omp
from xomp.rewrite import Builder


@dataclass
class SharedVariable:
    declaration: fir.DeclareOp
    construct: omp.RegionOp
    users: list[Operation]

    @staticmethod
    def find(name: str, construct: omp.RegionOp) -> "SharedVariable | None":
        """None if the construct never uses it."""
        inside = list(construct.region.walk())
        for op in inside:
            for each in filter(None, (declaration_of(value, Link.VIEW) for value in op.operands)):
                if each.uniq_name.data.endswith(f"E{name}") and not construct.is_ancestor(each):
                    return SharedVariable(each, construct, inside)
        return None

    def original(self, b: Builder) -> SSAValue:
        """As a clause has it: the address of a scalar of a fixed size, or else of a descriptor."""
        op, variable = self.declaration, self.declaration.results[0]
        if isinstance(variable.type, fir.BaseBoxType):
            rebox = fir.ReboxOp.build(
                operands=[variable, op.shape, None], result_types=[variable.type]
            )
            return b.spill(*b.insert(rebox))
        data = fir.unwrap_reference(variable.type)
        if op.shape is None and not fir.has_dynamic_size(data):
            return variable
        lengths = op.typeparams if fir.has_dynamic_size(fir.scalar_type(data)) else ()
        operands = [variable, op.shape, None, lengths, None]
        embox = fir.EmboxOp.build(operands=operands, result_types=[fir.BoxType(data)])
        return b.spill(*b.insert(embox))

    def rebind(self, b: Builder, copy: SSAValue) -> None:
        """`copy` has the type of `original`."""
        variable = self.declaration.results[0]
        if copy.type != variable.type:
            box = b.load(copy)
            copy = box if box.type == variable.type else b.cast(b.box_address(box), variable.type)
        declaration = self.declaration.clone({self.declaration.memref: copy})
        copies: dict[SSAValue, SSAValue] = {variable: b.insert(declaration)[0]}

        def copy_of(value: SSAValue) -> SSAValue:
            if value not in copies:
                view = value.owner
                assert isinstance(view, Operation)
                copy_of(view.operands[0])
                b.insert(view.clone(copies))
            return copies[value]

        for op in self.users:
            for position, value in enumerate(op.operands):
                is_outer = not self.construct.is_ancestor(value.owner)
                if is_outer and declaration_of(value, Link.VIEW) is self.declaration:
                    op.operands[position] = copy_of(value)
