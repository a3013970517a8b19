"""What the rules that choose between directives or procedures have in common."""

from collections.abc import Sequence

from xomp.frontend.constants import value_of
from xomp.frontend.edit import Code
from xomp.frontend.selectors import Device, Trait, parse_selector
from xomp.frontend.source import Source
from xomp.frontend.text import names_in
from xomp.frontend.tree import Directive

_ROUTINES = ("omp_get_default_device", "omp_get_num_devices", "omp_is_initial_device")


def offload_device(source: Source) -> Device:
    return Device(source.flang.options.device, source.flang.options.arch)


def read_selector(text: str, directive: Directive, source: Source) -> list[Trait]:
    """With its scores as numbers, and its constant conditions as `.true.` or `.false.`."""
    try:
        selector = parse_selector(text)
    except ValueError as error:
        raise source.error(directive, str(error)) from None
    for position, trait in enumerate(selector):
        if trait.score:
            score = value_of(trait.score, directive, source)
            if type(score) is not int or score < 0:
                raise source.error(directive, "a score must be an integer constant, not negative")
            trait = trait._replace(score=str(score))
        if trait.name == "condition":
            value = value_of(trait.properties[0], directive, source)
            if isinstance(value, bool):
                trait = trait._replace(properties=(f".{value}.".lower(),))
        selector[position] = trait
    return selector


def use_of_routines(*conditions: str) -> list[str]:
    """The USE statement that conditions from `selectors` need, if they need one."""
    names = [name for name in _ROUTINES if name in names_in(" ".join(conditions))]
    return [f"use omp_lib, only: {', '.join(names)}"] if names else []


def branches(conditions: Sequence[str], bodies: Sequence[Code]) -> Code:
    """An IF construct. The last condition is empty, and is the ELSE."""
    if len(bodies) == 1:
        return bodies[0]
    heads = [f"else if ({each}) then" if each else "else" for each in conditions]
    heads[0] = heads[0].removeprefix("else ")
    code = [*zip(heads, bodies, strict=True), "end if"]
    use = use_of_routines(*conditions)
    return ["continue", "block", use, code, "end block"] if use else code
