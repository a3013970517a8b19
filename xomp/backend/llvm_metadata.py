"""What an instruction tells the optimiser on the side: loop hints, access groups, alias scopes."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.ir import Attribute, Operation

from xomp.backend.llvm_properties import integers
from xomp.backend.llvm_types import Untranslatable, quoted
from xomp.dialects import llvm

Hint = Callable[[int], str]


def _when(hint: str, otherwise: str = "") -> Hint:
    return lambda value: hint if value else otherwise


def _switch(name: str, inverted: bool = False) -> Hint:
    return lambda value: f'{name}", i1 {int(bool(value) != inverted)}'


def _number(name: str) -> Hint:
    return lambda value: f'{name}", i32 {abs(value)}'


_LOOP_HINTS: dict[str, Hint] = {
    "disableNonforced": _when('disable_nonforced"'),
    "mustProgress": _when('mustprogress"'),
    "isVectorized": _number("isvectorized"),
    "vectorize.disable": _switch("vectorize.enable", inverted=True),
    "vectorize.predicateEnable": _switch("vectorize.predicate.enable"),
    "vectorize.scalableEnable": _switch("vectorize.scalable.enable"),
    "vectorize.width": _number("vectorize.width"),
    "interleave.count": _number("interleave.count"),
    "unroll.disable": _when('unroll.disable"', 'unroll.enable"'),
    "unroll.count": _number("unroll.count"),
    "unroll.runtimeDisable": _when('unroll.runtime.disable"'),
    "unroll.full": _when('unroll.full"'),
    "unrollAndJam.disable": _when('unroll_and_jam.disable"', 'unroll_and_jam.enable"'),
    "unrollAndJam.count": _number("unroll_and_jam.count"),
}
"""For each field of a loop annotation, what follows `!"llvm.loop.` in its node."""


class Metadata:
    """The numbered nodes of one module."""

    def __init__(self) -> None:
        self._nodes: list[str] = []
        self._known: dict[Attribute | str, str] = {}
        self._lists: dict[int, str] = {}
        """By identity: many accesses share one list, and it is slow to hash."""

    def definitions(self) -> list[str]:
        return [f"!{number} = {node}" for number, node in enumerate(self._nodes)]

    def attached_to(self, op: Operation) -> str:
        """What follows an instruction, as `, !kind !node`."""
        if ATTACHMENTS.keys().isdisjoint(op.properties):
            return ""
        return "".join(
            f", !{kind} {make(self, op.properties[name])}"
            for name, (kind, make) in ATTACHMENTS.items()
            if name in op.properties
        )

    def node(self, operands: Iterable[str] = ()) -> str:
        return self.shared(f"!{{{', '.join(operands)}}}")

    def shared(self, text: str) -> str:
        if text not in self._known:
            self._known[text] = self.add(text)
        return self._known[text]

    def add(self, text: str) -> str:
        self._nodes.append(text)
        return f"!{len(self._nodes) - 1}"

    def list_of(self, members: ArrayAttr[llvm.MetadataAttr]) -> str:
        if id(members) not in self._lists:
            self._lists[id(members)] = self.node(map(self.distinct, members))
        return self._lists[id(members)]

    def distinct(self, attribute: llvm.MetadataAttr) -> str:
        """A node with an identity. All but an access group show it by naming themselves first."""
        if attribute not in self._known:
            operands = list(self._operands(attribute))
            itself = self._known[attribute] = f"!{len(self._nodes)}"
            if not isinstance(attribute, llvm.AccessGroupAttr):
                operands.insert(0, itself)
            self._nodes.append(f"distinct !{{{', '.join(operands)}}}")
        return self._known[attribute]

    def _operands(self, attribute: llvm.MetadataAttr, prefix: str = "") -> Iterator[str]:
        fields: dict[str, Any] = dict(attribute.fields.data)
        if "domain" in fields:
            yield self.distinct(fields.pop("domain"))
        fields.pop("id", None)
        for key, value in fields.items():
            if isinstance(value, StringAttr):
                yield f"!{quoted(value.data)}"
            elif key == "parallelAccesses":
                yield self.node(['!"llvm.loop.parallel_accesses"', *map(self.distinct, value)])
            elif isinstance(value, llvm.MetadataAttr) and not prefix:
                yield from self._operands(value, f"{key}.")
            elif prefix + key not in _LOOP_HINTS:
                raise Untranslatable(f"the loop annotation '{prefix}{key}'")
            elif hint := _LOOP_HINTS[prefix + key](*integers(value)):
                yield self.node([f'!"llvm.loop.{hint}'])


def _weights(metadata: Metadata, weights: Attribute) -> str:
    return metadata.node(['!"branch_weights"', *(f"i32 {weight}" for weight in integers(weights))])


ATTACHMENTS: dict[str, tuple[str, Callable[[Metadata, Any], str]]] = {
    "loop_annotation": ("llvm.loop", Metadata.distinct),
    "access_groups": ("llvm.access.group", Metadata.list_of),
    "alias_scopes": ("alias.scope", Metadata.list_of),
    "noalias_scopes": ("noalias", Metadata.list_of),
    "branch_weights": ("prof", _weights),
    "nontemporal": ("nontemporal", lambda metadata, unit: metadata.node(["i32 1"])),
    "invariant": ("invariant.load", lambda metadata, unit: metadata.node()),
    "invariantGroup": ("invariant.group", lambda metadata, unit: metadata.node()),
}
"""For each property that becomes metadata: its kind, and how to make its node."""
