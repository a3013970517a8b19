"""The one fact that Flang's IR holds only in locations: which maps are items of a clause.

`map(p%a)` and `map(p, p%a)` give the same ops, since Flang makes up a map of `p` to hold that of
`a`. Only a listed `p` has its name in its location. Reading turns that into an attribute.
"""

from xdsl.dialects.builtin import ModuleOp, NameLoc, UnitAttr

from xomp.dialects.omp.target_ops import MapInfoOp

LISTED = "xomp.listed"


def note_list_items(module: ModuleOp) -> None:
    for op in module.walk():
        if isinstance(op, MapInfoOp):
            members = [each.owner for each in op.members if isinstance(each.owner, MapInfoOp)]
            has_components = any(member.var_ptr_ptr is None for member in members)
            for each in (op, *members) if has_components else ():
                if isinstance(each.location, NameLoc):
                    each.attributes[LISTED] = UnitAttr()
