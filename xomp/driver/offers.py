"""What a unit's FIR wants of other units for its device code, and what it offers. Needs xDSL."""

import re
from collections.abc import Iterable, Iterator

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Attribute, Operation, SSAValue

from xomp.abi.names import (
    SYSTEM_PROCEDURE,
    TYPE_TABLE,
    is_in_c_library,
    link_name,
    module_name,
    saving_procedure,
    type_description_name,
)
from xomp.analysis.call_graph import CallGraph
from xomp.dialects import fir, omp
from xomp.dialects.reader import print_module
from xomp.dialects.symbols import Symbols, symbol_name
from xomp.driver.imports import PROCEDURE
from xomp.driver.merge import Claim, claim_of
from xomp.driver.record import ANY_POINTED_TO, BINDING, Extension, Offers, Piece

DECLARE_TARGET = "omp.declare_target"

_MENTION = re.compile(r'@"?([\w.$-]+)|!fir\.type<([\w.$]+)')


def _is_defined(op: Operation) -> bool:
    return claim_of(op) is not Claim.DECLARATION


def _is_variable(op: Operation) -> bool:
    return isinstance(op, fir.GlobalOp) and not op.constant and not _is_type_table(op)


def _is_type_table(op: Operation) -> bool:
    return bool(TYPE_TABLE.fullmatch(symbol_name(op) or ""))


def _is_system(op: Operation) -> bool:
    name = symbol_name(op) or ""
    if isinstance(op, func.FuncOp) and ("fir.runtime" in op.attributes or is_in_c_library(name)):
        return True
    return bool(SYSTEM_PROCEDURE.fullmatch(name))


def _is_used(value: SSAValue) -> bool:
    """A procedure declares every variable of the modules that it uses."""
    users = (use.operation for use in value.uses)
    return any(not isinstance(op, fir.DeclareOp) or _is_used(op.results[0]) for op in users)


def _code_of(root: Operation) -> Iterator[Operation]:
    """A device never follows the tables of a type, nor a variable's initial value."""
    for op in () if _is_type_table(root) or _is_variable(root) else root.walk():
        if not isinstance(op, fir.AddrOfOp) or _is_used(op.results[0]):
            yield op


def _calls_pointer(op: Operation) -> bool:
    if not isinstance(op, fir.CallOp) or op.callee is not None:
        return False
    source = op.operands[0].owner
    while isinstance(source, fir.ConvertOp):
        source = source.operands[0].owner
    return not isinstance(source, fir.AddrOfOp)


def _escapes(address: SSAValue) -> bool:
    return any(
        _escapes(user.results[0])
        if isinstance(user := use.operation, fir.ConvertOp)
        else not (isinstance(user, fir.CallOp) and user.callee is None and use.index == 0)
        for use in address.uses
    )


def _polymorphic_parts(type: Attribute, seen: set[Attribute]) -> Iterator[fir.RecordType]:
    record = fir.scalar_type(type)
    if isinstance(record, fir.RecordType):
        if fir.is_polymorphic(type):
            yield record
        if record not in seen:
            seen.add(record)
            for field in record.field_types:
                yield from _polymorphic_parts(field, seen)


def _type_name(type: Attribute | None) -> str:
    return type.type_name if isinstance(type, fir.RecordType) else ""


def _open_wants(ops: Iterable[Operation]) -> Iterator[str]:
    """What these ops need that they do not name."""
    for op in ops:
        if isinstance(op, fir.DispatchOp):
            yield _type_name(fir.scalar_type(op.object.type)) + BINDING + op.method.data
        elif _calls_pointer(op):
            yield ANY_POINTED_TO


def _named_wants(symbols: Iterable[Operation]) -> Iterator[str]:
    for op in symbols:
        if not isinstance(op, func.FuncOp | fir.GlobalOp) or _is_defined(op):
            continue
        if not _is_system(op):
            yield op.sym_name.data + PROCEDURE * isinstance(op, func.FuncOp)
        elif "fir.bindc_name" in op.attributes and is_in_c_library(op.sym_name.data):
            # The program may have a procedure of this name, but can do without.
            yield op.sym_name.data


def _declaration_of(op: Operation) -> Operation:
    declaration = op.clone_without_regions()
    declaration.location = op.location
    for name in "initVal", "linkName":
        declaration.properties.pop(name, None)
    declaration.attributes.pop("llvm.linkage", None)
    if isinstance(op, func.FuncOp):
        declaration.properties["sym_visibility"] = StringAttr("private")
    return declaration


class Interface:
    """One unit's module, seen from the others."""

    def __init__(self, module: ModuleOp) -> None:
        self._symbols = symbols = Symbols(module)
        self._graph = CallGraph(symbols, _code_of)
        self._maps: dict[Operation, list[omp.MapInfoOp]] = {}
        self._targets: list[Operation] = []
        self._pointed_to: set[str] = set()
        for top in module.ops:
            for op in _code_of(top):
                if isinstance(op, omp.MapInfoOp):
                    self._maps.setdefault(top, []).append(op)
                elif isinstance(op, omp.TargetOp):
                    self._targets.append(op)
                elif isinstance(op, fir.AddrOfOp) and self._is_procedure_passed(op):
                    self._pointed_to.add(op.symbol.string_value())
        for variable in filter(_is_variable, module.ops):
            addresses = (op for op in variable.walk() if isinstance(op, fir.AddrOfOp))
            passed = filter(self._is_procedure_passed, addresses)
            self._pointed_to.update(op.symbol.string_value() for op in passed)
        self._marked = [op for op in module.ops if DECLARE_TARGET in op.attributes]
        procedures = (op for op in self._marked if isinstance(op, func.FuncOp))
        self._roots = [op for op in procedures if claim_of(op) is Claim.DEFINITION]
        self._device_procedures = set(self._graph.needed_by(*self._roots))

    def _is_procedure_passed(self, op: fir.AddrOfOp) -> bool:
        procedure = self._symbols.by_name.get(op.symbol.string_value())
        return isinstance(procedure, func.FuncOp) and _escapes(op.results[0])

    @property
    def concerns_devices(self) -> bool:
        has_directives = any(isinstance(top, func.FuncOp) for top in self._maps)
        return bool(self._targets or self._marked or has_directives)

    def wants(self) -> tuple[list[str], list[str]]:
        """What the kernels and maps need from others, and the unit's own device procedures."""
        code = self._graph.needed_by(*self._targets)
        if any(_calls_pointer(op) for root in code for op in _code_of(root)):
            callable = map(self._symbols.__getitem__, self._pointed_to)
            code = self._graph.needed_by(*code, *callable)
        wants = {*_named_wants(code), *_open_wants(op for root in code for op in _code_of(root))}
        for top, maps in self._maps.items():
            if isinstance(top, func.FuncOp):
                # A module file does not say which of its variables are `declare target`.
                wants.update(_named_wants(filter(_is_variable, self._graph.named_in(top))))
                types = {op.var_ptr.type for op in maps}
                records = (each for type in types for each in _polymorphic_parts(type, set()))
                wants.update(record.type_name + BINDING for record in records)
        own = (op for op in code if isinstance(op, func.FuncOp) and _is_defined(op))
        return sorted(wants), sorted(op.sym_name.data for op in own)

    def share_storage(self) -> None:
        """Every importer of a procedure must use the same saved variables and types."""
        for op in self._device_procedures:
            if _is_variable(op) and claim_of(op) is Claim.LOCAL:
                del op.properties["linkName"]
                if marker := self._marker_of_owner(op):
                    op.attributes.setdefault(DECLARE_TARGET, marker)
        for name, op in self._symbols.by_name.items():
            if ".dt." in name and _is_defined(op) and not _is_system(op):
                op.properties["linkName"] = StringAttr("weak")

    def _marker_of_owner(self, variable: Operation) -> Attribute | None:
        """A procedure with maps runs on the host, so its saved variables are the host's."""
        owner = self._symbols.by_name.get(saving_procedure(symbol_name(variable) or "") or "")
        return None if owner in self._maps else self._roots[0].attributes[DECLARE_TARGET]

    def offers(self, modules: Iterable[str]) -> Offers:
        """`modules` are the Fortran modules that the unit defines."""
        extensions = dict(self._extensions({name.partition(":")[0] for name in modules}))
        offered = {name for name, op in self._symbols.by_name.items() if self._is_offered(op)}
        pending = [*offered, *extensions, *map(type_description_name, extensions)]
        pieces: dict[str, Piece] = {}
        while pending:
            if (name := pending.pop()) not in pieces and name in self._symbols:
                pieces[name] = self._piece(self._symbols[name], name in offered)
                pending += pieces[name].refers
        pointed_to = (name for name in self._pointed_to if not _is_system(self._symbols[name]))
        return Offers(dict(sorted(pieces.items())), extensions, sorted(pointed_to))

    def _is_offered(self, op: Operation) -> bool:
        if _is_variable(op):
            return _is_defined(op) and DECLARE_TARGET in op.attributes
        is_constant = isinstance(op, fir.GlobalOp) and not _is_type_table(op)
        return claim_of(op) is Claim.DEFINITION and (is_constant or op in self._device_procedures)

    def _extensions(self, modules: set[str]) -> Iterator[tuple[str, Extension]]:
        for name, info in self._symbols.by_name.items():
            home = module_name(name)
            if not isinstance(info, fir.TypeInfoOp) or (home and home not in modules):
                continue
            ancestors, parent = [name], info
            while isinstance(parent, fir.TypeInfoOp) and parent.parent_type:
                ancestors.append(_type_name(parent.parent_type))
                parent = self._symbols.by_name.get(ancestors[-1])
            entries = (op for op in info.walk() if isinstance(op, fir.DTEntryOp))
            bindings = {entry.method.data: entry.proc.string_value() for entry in entries}
            if info.parent_type and not info.abstract:
                yield name, Extension(ancestors, bindings)

    def _piece(self, op: Operation, is_offered: bool) -> Piece:
        is_host_procedure = isinstance(op, func.FuncOp) and op not in self._device_procedures
        is_declared = is_host_procedure or _is_variable(op) or _is_type_table(op)
        text = print_module(
            _declaration_of(op) if is_declared else op, generic=True, locations=True
        )
        if is_declared:
            return Piece(text, [], [], is_offered)
        mentioned: set[str] = set()
        for symbol, type in set(_MENTION.findall(text)):
            mentioned.update([symbol] if symbol else [type, type_description_name(type)])
        refers = sorted(name for name in mentioned if name in self._symbols)
        wants = {*_named_wants(self._graph.named_in(op)), *_open_wants(_code_of(op))}
        return Piece(
            text, refers, [] if isinstance(op, fir.TypeInfoOp) else sorted(wants), is_offered
        )

    def definitions(self) -> list[str]:
        symbols = self._symbols.by_name.items()
        return sorted(link_name(name) for name, op in symbols if claim_of(op) is Claim.DEFINITION)

    def calls(self) -> list[str]:
        declared = (op for op in self._symbols.module.ops if not _is_defined(op))
        procedures = (op for op in declared if isinstance(op, func.FuncOp) and not _is_system(op))
        return sorted(link_name(op.sym_name.data) for op in procedures)
