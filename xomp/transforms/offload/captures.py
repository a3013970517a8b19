"""`omp-choose-captures`: decides what reaches a kernel as a value and not as mapped storage.

A variable's own descriptor is passed by copy, and the kernel aims it at the device's data. It
often lives on the stack, so an entry for it in the present table would outlive it and collide
with whatever is there next. Only the descriptors of components and of `declare target` variables
are mapped, since device code finds those by address.

The original of a private variable is passed by copy or as `private`, so that the kernel sees the
host's value even where the variable is present.
"""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, ModuleOp, UnitAttr, i64
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags, DataSharingClauseType
from xomp.transforms.offload.deepen_maps import has_allocatables
from xomp.transforms.offload.fir_maps import MapBuilder, attributes_of, optional_variable, origins
from xomp.transforms.offload.map_tree import (
    MOTION,
    OPTIONAL,
    MapNode,
    clauses_of,
    constructs_with_maps,
    erase_unused_maps,
    read_tree,
    read_trees,
)
from xomp.transforms.symbols import Symbols


def _is_declare_target(address: SSAValue, symbols: Symbols) -> bool:
    for op in origins(address):
        if isinstance(op, fir.AddrOfOp):
            variable = symbols.by_name.get(op.symbol.root_reference.data)
            return variable is not None and "omp.declare_target" in variable.attributes
    return False


def choose_for_variable(tree: MapNode, clause: str, symbols: Symbols) -> None:
    is_descriptor = isinstance(tree.op.var_type, fir.BaseBoxType | fir.BoxCharType)
    if ClauseMapFlags.IS_DEVICE_PTR in tree.flags and isinstance(tree.op.var_type, fir.RecordType):
        tree.by_copy = True
    elif clause != "map_vars":
        tree.by_copy = is_descriptor
    elif not _is_declare_target(tree.op.var_ptr, symbols):
        tree.by_copy |= is_descriptor
    elif tree.by_copy and ClauseMapFlags.IMPLICIT in tree.flags and tree.name:
        # Flang misses that a member of a `declare target` common block is on the device.
        tree.by_copy = False


def map_strings(tree: MapNode, clause: str, symbols: Symbols) -> None:
    """A string is no scalar to OpenMP, so it is `tofrom` by default. Flang passes it by copy."""
    is_implicit = tree.by_copy and tree.name and tree.flags is ClauseMapFlags.IMPLICIT
    if is_implicit and isinstance(tree.op.var_type, fir.CharacterType):
        is_constant = fir.FortranVariableFlags.INTENT_IN in attributes_of(tree.op.var_ptr)
        tree.by_copy = False
        tree.flags |= ClauseMapFlags.TO if is_constant else MOTION


def mark_optional(tree: MapNode, clause: str, symbols: Symbols) -> None:
    variable = optional_variable(tree.op.var_ptr)
    if variable is None or not tree.by_copy:
        return
    tree.op.attributes[OPTIONAL] = UnitAttr()
    temporary = tree.op.var_ptr
    if variable is not temporary:
        # Flang leaves the temporary of an absent dummy undefined. Make its address null.
        first = next((child.op for child in tree.children if child.is_pointee), tree.op)
        b = MapBuilder(first)
        (absent,) = b.make(fir.AbsentOp, [], temporary.type)
        (address,) = b.insert(arith.SelectOp(b.is_present(variable), temporary, absent))
        tree.op.set_clause("var_ptr", [address])
        first.set_clause("var_ptr", [address])


RULES: tuple[Callable[[MapNode, str, Symbols], None], ...] = (
    choose_for_variable,
    map_strings,
    mark_optional,
)


def capture_original(tree: MapNode, recipe: omp.PrivateClauseOp) -> None:
    """Makes the map of a private variable's original leave the present table alone."""
    is_copied = recipe.data_sharing_type.data is DataSharingClauseType.FIRSTPRIVATE
    tree.by_copy |= isinstance(tree.op.var_type, fir.BaseBoxType | fir.BoxCharType)
    data = tree.data
    if data is tree and tree.by_copy:
        return
    if has_allocatables(fir.scalar_type(data.op.var_type)):
        data.flags = data.flags & ~MOTION | ClauseMapFlags.TO
    elif data is not tree and not is_copied:
        tree.children = []
        tree.save()
    elif not fir.is_pointer(tree.op.var_type):
        data.flags = ClauseMapFlags.PRIVATE | ClauseMapFlags.TO
        data.op.mapper_id = None


def _is_plain_copy(tree: MapNode, recipe: omp.PrivateClauseOp) -> bool:
    return (
        tree.by_copy
        and not isinstance(tree.op.var_type, fir.BaseBoxType | fir.BoxCharType | fir.RecordType)
        and not (recipe.init_region.blocks or recipe.dealloc_region.blocks)
    )


def _explicit_map(target: omp.TargetOp, variable: SSAValue) -> int | None:
    """The position of the map clause that names a variable.

    Flang can make such a variable firstprivate too, which OpenMP forbids, and so lose its value.
    """
    for position, value in enumerate(target.map_vars):
        tree = read_tree(value, target)
        is_listed = tree.name and not tree.by_copy and ClauseMapFlags.IMPLICIT not in tree.flags
        if is_listed and tree.op.var_ptr is variable:
            return position
    return None


def _stand_in(target: omp.TargetOp, position: int, recipe: omp.PrivateClauseOp) -> int | None:
    """The position of a map that serves in place of a private copy, if there is one."""
    assert target.private_maps is not None
    mold = target.private_maps.get_values()[position]
    if mold < 0:
        return None
    tree = read_tree(target.map_vars[mold], target)
    members = list(tree.op.members)
    capture_original(tree, recipe)
    erase_unused_maps(members)
    explicit = _explicit_map(target, target.private_vars[position])
    if explicit not in (None, mold) and recipe.copy_region.blocks:
        return explicit
    return mold if _is_plain_copy(tree, recipe) else None


def capture_privates(target: omp.TargetOp, symbols: Symbols) -> None:
    """A scalar passed by copy is private already, so it leaves the `private` clause."""
    if not (target.private_maps and target.private_syms):
        return
    molds, recipes = target.private_maps.get_values(), target.private_syms.data
    variables, copies = target.private_vars, target.block_args("private_vars")
    arguments = target.block_args("map_vars")
    kept: list[int] = []
    for position, name in enumerate(recipes):
        recipe = symbols[name.root_reference.data]
        assert isinstance(recipe, omp.PrivateClauseOp)
        if (stand_in := _stand_in(target, position, recipe)) is None:
            kept.append(position)
        else:
            copies[position].replace_all_uses_with(arguments[stand_in])
            target.entry_block.erase_arg(copies[position])
    target.set_clause("private_vars", [variables[position] for position in kept])
    target.private_syms = ArrayAttr([recipes[position] for position in kept]) if kept else None
    target.private_maps = DenseArrayBase.from_list(i64, [molds[p] for p in kept]) if kept else None


@dataclass(frozen=True)
class ChooseCapturesPass(ModulePass):
    name = "omp-choose-captures"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        for construct in constructs_with_maps(op):
            if isinstance(construct, omp.DeclareMapperInfoOp):
                continue
            for clause in clauses_of(construct):
                for tree in read_trees(construct, clause):
                    for rule in RULES if isinstance(tree.op.var_ptr.type, fir.AnyReference) else ():
                        rule(tree, clause, symbols)
            if isinstance(construct, omp.TargetOp):
                capture_privates(construct, symbols)
