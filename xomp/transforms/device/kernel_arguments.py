"""How each value that a target region needs gets from the launch to the kernel.

The runtime passes a kernel one parameter for each entry marked `TARGET_PARAM`: a translated
address, or a literal word. Each kind of capture below says what the launch contributes, and how
the kernel makes its region's argument out of the parameters.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, SSAValue

from xomp.abi import layout
from xomp.abi.map_types import MapType
from xomp.analysis.map_tree import MapNode, read_trees
from xomp.dialects import llvm, omp, tgt
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, ptr
from xomp.transforms.device.reads import words_read
from xomp.transforms.maps.entries import Entry, Flattener
from xomp.transforms.maps.placement import (
    POINTER_SIZE,
    Placement,
    both,
    describes_nothing,
    place,
    readable,
)

Parameters = dict[Entry | tgt.LiteralOp, Sequence[SSAValue]]
Receiver = Callable[[Builder, Parameters], SSAValue]
"""Builds, in the kernel, the value of one argument of the region."""


def _unused(argument: SSAValue) -> Receiver:
    return lambda b, _: b.zero(argument.type)


@dataclass
class KernelArguments:
    b: Builder
    flattener: Flattener
    roots: list[Placement]
    literals: list[tgt.LiteralOp] = field(default_factory=list[tgt.LiteralOp])
    receivers: list[Receiver] = field(default_factory=list[Receiver])
    """One for each argument of the region, in order."""

    @staticmethod
    def of(b: Builder, target: omp.TargetOp, device: SSAValue) -> "KernelArguments":
        roots = [place(b, tree, device) for tree in read_trees(target)]
        self = KernelArguments(b, Flattener(b), roots)
        self.flattener.add_trees(roots)
        trees = read_trees(target, "has_device_addr_vars")
        for tree, argument in zip(trees, target.block_args("has_device_addr_vars"), strict=True):
            root = place(b, tree)
            receive = self.copied(root, argument) if tree.by_copy else self.address(root.base)
            self.receivers.append(receive)
        arguments = target.block_args("host_eval_vars")
        for value, argument in zip(target.host_eval_vars, arguments, strict=True):
            self.receivers.append(self.value(value) if argument.first_use else _unused(argument))
        by_copy = {root.node.op: root for root in roots if root.node.by_copy}
        nodes = {node.op: node for root in roots for node in root.node.walk()}
        for value, argument in zip(target.map_vars, target.block_args("map_vars"), strict=True):
            op = value.owner
            assert isinstance(op, omp.MapInfoOp)
            if argument.first_use is None:
                self.receivers.append(_unused(argument))
            elif op in by_copy:
                self.receivers.append(self.copied(by_copy[op], argument))
            else:
                self.receivers.append(self.translated(self._entry(nodes[op])))
        return self

    def _entry(self, node: MapNode) -> Entry:
        if node not in self.flattener.entry_of:
            raise unsupported("using a nested partial member as a region argument", node.op)
        return self.flattener.entry_of[node]

    def translated(self, entry: Entry) -> Receiver:
        entry.type |= MapType.TARGET_PARAM
        return lambda b, parameters: parameters[entry][0]

    def address(self, address: SSAValue) -> Receiver:
        """An address that is passed as it is."""
        entry = Entry(address, address, 0, MapType.LITERAL)
        self.flattener.groups.append([entry])
        return self.translated(entry)

    def _bytes(
        self,
        address: SSAValue,
        type: Attribute,
        node: MapNode | None,
        wanted: set[int] | None = None,
    ) -> Receiver:
        """Gives the address of the kernel's own copy, of which only the `wanted` words are set."""
        size = layout.size_of(type)
        words = llvm.LLVMArrayType(-(-size // POINTER_SIZE), i64)
        sent = [word for word in range(words.size.data) if wanted is None or word in wanted]
        self.literals.append(
            literal := tgt.LiteralOp(address, size, sent, node.name if node else "")
        )
        literal.location = node.op.location if node else self.b.location

        def receive(b: Builder, parameters: Parameters) -> SSAValue:
            copy = b.alloca(type if layout.align_of(type) >= layout.align_of(words) else words)
            for position, word in zip(sent, parameters[literal], strict=True):
                b.store(word, b.gep(i64, copy, position))
            return copy

        return receive

    def value(self, value: SSAValue) -> Receiver:
        slot = self.b.alloca(value.type)
        self.b.store(value, slot)
        receive = self._bytes(slot, value.type, None)
        return lambda b, parameters: b.load(value.type, receive(b, parameters))

    def copied(self, root: Placement, argument: SSAValue) -> Receiver:
        """A scalar, or a descriptor that the kernel then aims at the device's data."""
        node = root.node
        address = readable(self.b, root.base, root.exists)
        wanted = words_read(argument)
        receive_data = receive_exists = None
        if node.described and (entry := self.flattener.entry_of.get(node.described)):
            # An empty array keeps its host address, so that it is still allocated.
            has_bytes = self.b.negated(describes_nothing(self.b, root))
            entry.active = both(self.b, entry.active, has_bytes)
            receive_data = self.translated(entry)
            wanted = wanted and wanted - {0}
        receive_copy = self._bytes(address, node.op.var_type, node, wanted)
        if root.exists:
            receive_exists = self.value(self.b.resize(root.exists, i64))

        def receive(b: Builder, parameters: Parameters) -> SSAValue:
            copy = receive_copy(b, parameters)
            if receive_data:
                b.store(receive_data(b, parameters), copy)
            if receive_exists:
                return b.select(b.icmp("ne", receive_exists(b, parameters), 0), copy, b.zero())
            return copy

        return receive

    def linked(self, name: str) -> Receiver:
        """The address of a global's mapped copy, or else the host's, as for any procedure."""
        address = self.b.address_of(name)
        if isinstance(self.b.symbols[name], llvm.FuncOp):
            return self.address(address)
        lookup = Entry(address, address, 0, MapType.IMPLICIT, is_pointee=True)
        self.flattener.groups.append([lookup])
        mapped, on_host = self.translated(lookup), self.address(address)

        def receive(b: Builder, parameters: Parameters) -> SSAValue:
            found = mapped(b, parameters)
            return b.select(b.icmp("ne", found, 0), found, on_host(b, parameters))

        return receive

    def parameter_types(
        self, entries: Sequence[Entry]
    ) -> list[tuple[Entry | tgt.LiteralOp, Attribute]]:
        """The kernel's parameters after the hidden one, each with what supplies it."""
        addresses = [(entry, ptr) for entry in entries if MapType.TARGET_PARAM in entry.type]
        words = [(literal, i64) for literal in self.literals for _ in range(len(literal.words))]
        return [*addresses, *words]
