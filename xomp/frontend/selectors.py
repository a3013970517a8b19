"""Context selectors: which ones match at a place, and in what order (OpenMP 5.2, chapter 7)."""

import platform
import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from xomp.frontend.text import call_of, split, squeezed

_SETS = {
    "construct": None,
    "device": ("kind", "arch", "isa"),
    "target_device": ("kind", "arch", "isa", "device_num"),
    "implementation": None,
    "user": ("condition",),
}
"""With the traits that each may have, if they are few."""
_EXPRESSIONS = ("condition", "device_num")
_DEVICE_TRAITS = ("kind", "arch", "isa")
_VENDOR = "llvm"


class Trait(NamedTuple):
    set: str
    name: str
    properties: tuple[str, ...] = ()
    score: str = ""


Selector = Sequence[Trait]


class Device(NamedTuple):
    """The host, or the offload device of a `--device`."""

    name: str
    arch: str | None = None

    def has(self, trait: Trait) -> bool:
        return all(each in self._properties(trait.name) for each in trait.properties)

    def _properties(self, trait: str) -> Collection[str | None]:
        is_gpu = self.name == "cuda"
        if trait == "kind":
            return "any", "host" if self.name == "host" else "nohost", "gpu" if is_gpu else "cpu"
        if trait == "arch":
            return ("nvptx", "nvptx64") if is_gpu else (platform.machine(),)
        return (self._gpu_isa(),) if is_gpu else _processor_features()

    def _gpu_isa(self) -> str:
        from xomp.backend.cuda import DEFAULT_ARCH, installed_arch

        return self.arch or installed_arch() or DEFAULT_ARCH


HOST = Device("host")


@cache
def _processor_features() -> list[str]:
    flags = re.search(r"^flags\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return flags[1].replace("sse4_", "sse4.").split() if flags else []


class Context(NamedTuple):
    constructs: Sequence[str]
    """Those around the place, outermost first."""
    device: Device
    requirements: Collection[str]
    """The clauses of the `requires` directives, squeezed."""


def parse_selector(text: str) -> list[Trait]:
    """Raises `ValueError`, with a message for the user."""
    traits: list[Trait] = []
    for part in split(re.sub(r"[{}]", lambda brace: "()"[brace[0] == "}"], text)):
        head, inside = call_of(part)
        if not head.endswith("=") or (name := head[:-1]) not in _SETS or not inside:
            raise ValueError("expected a selector such as 'construct={parallel}'")
        for each in split(inside):
            traits.append(trait := _parse_trait(name, each))
            if (known := _SETS[name]) and (trait.name not in known or not trait.properties):
                raise ValueError(f"'{each}' is not a trait of the set '{name}'")
    return traits


def _parse_trait(set: str, text: str) -> Trait:
    name, inside = call_of(text)
    score, rest = "", inside or ""
    if len(halves := split(rest, ":")) == 2 and call_of(halves[0])[0] == "score":
        score, rest = call_of(halves[0])[1] or "", halves[1]
    words = [each if name in _EXPRESSIONS else squeezed(each).strip("'\"") for each in split(rest)]
    return Trait(set, "do" if name == "for" else name, tuple(words), score)


def constructs_of(selector: Selector) -> list[str]:
    return [trait.name for trait in selector if trait.set == "construct"]


def condition_of(selector: Selector, offload: Device) -> str:
    """What must also be true at run time, as Fortran. Empty if there is nothing."""
    parts = [trait.properties[0] for trait in selector if trait.name == "condition"]
    wanted = [t for t in selector if t.set == "target_device" and t.name in _DEVICE_TRAITS]
    on_host, on_device = (all(map(each.has, wanted)) for each in (HOST, offload))
    number = next((trait.properties[0] for trait in selector if trait.name == "device_num"), None)
    if on_host != on_device:
        parts.append(f"{'.not. ' * on_host}({is_offload_device(number)})")
    elif not on_host:
        parts.append(".false.")
    return conjunction(*parts)


def is_offload_device(number: str | None) -> str:
    """As Fortran. Without a number, it asks about the default device."""
    number = f"({number})" if number else "omp_get_default_device()"
    return f"{number} >= 0 .and. {number} < omp_get_num_devices()"


def conjunction(*conditions: str) -> str:
    parts = [each for each in conditions if each not in ("", ".true.")]
    if ".false." in parts:
        return ".false."
    return parts[0] if len(parts) == 1 else " .and. ".join(f"({each})" for each in parts)


def ranked(selectors: Sequence[Selector], context: Context) -> list[int]:
    """The positions of the selectors that can match, best first. Ties keep their order."""
    scores = {n: score for n, each in enumerate(selectors) if (score := _score(each, context))}
    facts = {n: _facts(selectors[n]) for n in scores}
    for n in scores:
        if any(facts[n] < other for other in facts.values()):
            scores[n] = 0
    return sorted(scores, key=lambda n: -scores[n])


def _facts(selector: Selector) -> set[tuple[str, ...]]:
    return {
        (trait.set, trait.name, squeezed(each))
        for trait in selector
        for each in ("", *trait.properties)
    }


def _score(selector: Selector, context: Context) -> int:
    """Zero if it does not match."""
    constructs = list(context.constructs)
    if "target" in constructs:
        del constructs[: len(constructs) - 1 - constructs[::-1].index("target")]
    total, remaining = 1, list(constructs)
    for name in reversed(constructs_of(selector)):
        if name not in remaining:
            return 0
        while remaining.pop() != name:
            pass
        total += 2 ** len(remaining)
    for trait in selector:
        if not _holds(trait, context):
            return 0
        if trait.score:
            total += int(trait.score)
        elif trait.name in _DEVICE_TRAITS:
            total += 2 ** (len(constructs) + _DEVICE_TRAITS.index(trait.name))
    return total


def _holds(trait: Trait, context: Context) -> bool:
    match trait.set, trait.name:
        case "device", _:
            return context.device.has(trait)
        case "user", _:
            return trait.properties != (".false.",)
        case "implementation", "vendor":
            return trait.properties == (_VENDOR,)
        case "implementation", "requires":
            return all(each in context.requirements for each in trait.properties)
        case "implementation", name:
            spelling = f"{name}({trait.properties[0]})" if trait.properties else name
            return spelling in context.requirements
        case _:
            return True
