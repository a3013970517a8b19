"""What a pass may know of the rest of the program, when its module is one *unit* of several.

A pass `tell`s what other units may depend on, and `ask`s what they have told. While a file is
compiled, the answer is "nothing". The link checks every answer, and lowers a unit again if one was
wrong. So a pass that asks gets the result that it would get from the whole program. In a module
that is a whole program, both do nothing.

Procedures that device code needs from other units are in the module already, as *imports*.
"""

from collections.abc import Iterable, Mapping

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr, UnitAttr
from xdsl.ir import Operation
from xdsl.utils.hints import isa

from xomp.abi import offload
from xomp.dialects import llvm

KNOWN, ASKED, TOLD = "xomp.known", "xomp.asked", "xomp.told"
"""On a unit's module. Each holds topics, with a list of values for each."""
IMPORT_LINKAGE = "available_externally"


def unit_name(module: ModuleOp) -> str | None:
    """What sets a unit apart from all others, or None for a whole program."""
    name = module.attributes.get(offload.UNIT_ATTRIBUTE)
    return name.data if isinstance(name, StringAttr) else None


def is_import(op: Operation) -> bool:
    return isinstance(op, llvm.FuncOp) and op.linkage.linkage.data == IMPORT_LINKAGE


def read_topics(module: ModuleOp, attribute: str) -> dict[str, set[str]]:
    topics = module.attributes.get(attribute)
    return {
        topic: {value.data for value in values} if isa(values, ArrayAttr[StringAttr]) else set()
        for topic, values in (topics.data.items() if isinstance(topics, DictionaryAttr) else ())
    }


def add_topics(module: ModuleOp, attribute: str, added: Mapping[str, Iterable[str]]) -> None:
    topics = read_topics(module, attribute)
    for topic, values in added.items():
        topics.setdefault(topic, set()).update(values)
    module.attributes[attribute] = DictionaryAttr(
        {
            topic: ArrayAttr(map(StringAttr, sorted(values))) if values else UnitAttr()
            for topic, values in sorted(topics.items())
        }
    )


def tell(module: ModuleOp, *topics: str, values: Iterable[str] = ()) -> None:
    if topics and unit_name(module):
        add_topics(module, TOLD, dict.fromkeys(topics, tuple(values)))


def ask(module: ModuleOp, *topics: str) -> dict[str, set[str]]:
    """Those of the topics that another unit has told, each with its values."""
    if not (topics and unit_name(module)):
        return {}
    add_topics(module, ASKED, dict.fromkeys(topics, ()))
    known = read_topics(module, KNOWN)
    return {topic: known[topic] for topic in topics if topic in known}


def procedures_that(module: ModuleOp, topic: str) -> set[str]:
    """What the link has said about the imports. It checks that together with them."""
    return read_topics(module, KNOWN).get(topic, set())


def anywhere(module: ModuleOp, topic: str, holds_here: bool) -> bool:
    """Whether something holds in this unit or another."""
    if holds_here:
        tell(module, topic)
    return holds_here or bool(ask(module, topic))
