"""`metadirective`: the variant that matches, or an IF construct with one branch for each."""

from dataclasses import replace as changed
from typing import NamedTuple

from xomp.frontend.duplicate import copies
from xomp.frontend.edit import replace
from xomp.frontend.modules import requirements
from xomp.frontend.parse import parse_directive
from xomp.frontend.respell.choice import branches, offload_device, read_selector
from xomp.frontend.respell.rule import rule
from xomp.frontend.respell.variants import constructs_assumed_by
from xomp.frontend.selectors import (
    HOST,
    Context,
    Device,
    Selector,
    condition_of,
    conjunction,
    is_offload_device,
    ranked,
)
from xomp.frontend.source import Source
from xomp.frontend.text import masked
from xomp.frontend.tree import Block, Directive, Foreign, Loop, Node, Statement
from xomp.frontend.vocabulary import Association

_NAMES = ("metadirective", "begin metadirective")
_APPLIES_TO = {
    Association.LOOP: (Loop, Directive),
    Association.BLOCK: (Block,),
    Association.STATEMENT: (Statement,),
}


class Choice(NamedTuple):
    condition: str
    """Empty for the last one, which is taken if no other is."""
    variant: str


@rule(*_NAMES)
def choose_directive(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang."""
    _take_body(directive, source)
    around = [leaf for each in directive.constructs_around()[::-1] for leaf in each.leaves]
    around = [*constructs_assumed_by(directive.unit, source), *around]
    choices = on_host = on_device = _choices(directive, around, HOST, source)
    if "target" in around or directive.unit.kind != "program":
        inside = around if "target" in around else ["target", *around]
        on_device = _choices(directive, inside, offload_device(source), source)
    root = _what_to_copy(directive, on_host, on_device, source)
    if on_device != on_host:
        test = _offloads(root) if "target" in root.leaves else ".not. omp_is_initial_device()"
        choices = [*(Choice(conjunction(test, c), text) for c, text in on_device), *on_host]

    twins = copies(root, len(choices), source)
    bodies = [twin[root] for twin in twins]
    replace(root, branches([choice.condition for choice in choices], bodies))
    for twin, choice in zip(twins, choices, strict=True):
        _become(twin[directive], _variant(choice.variant, directive, source))
    inner = (each for twin in twins for each in twin.values() if isinstance(each, Directive))
    for each in [each for each in inner if each.name in _NAMES]:
        if source.root in each.ancestors():
            choose_directive.rewrite(each, source)


def _variants(directive: Directive, source: Source) -> list[tuple[Selector | None, str]]:
    """In the order of their clauses. That of `otherwise` has no selector."""
    variants: list[tuple[Selector | None, str]] = []
    for clause in directive.clauses:
        text = clause.argument or ""
        if clause.name in ("default", "otherwise"):
            variants.append((None, text))
        elif clause.name == "when" and (colon := masked(text).find(":")) > 0:
            variants.append((read_selector(text[:colon], directive, source), text[colon + 1 :]))
        else:
            raise source.error(clause, "expected 'when(selector: directive)' or 'otherwise'")
    return variants


def _variant(text: str, origin: Directive, source: Source) -> Directive:
    variant = parse_directive(text.strip() or "nothing", lambda offset: origin.place)
    if not variant.name or variant.is_end or variant.name in _NAMES:
        raise source.error(origin, f"'{text.strip()}' is not a directive that can be a variant")
    variant.site = origin.site
    return variant


def _choices(
    directive: Directive, constructs: list[str], device: Device, source: Source
) -> list[Choice]:
    variants = _variants(directive, source)
    # In a tie, a clause that names a directive comes before one that does not.
    whens = [(selector, text.strip()) for selector, text in variants if selector is not None]
    whens.sort(key=lambda when: not when[1])
    context = Context(constructs, device, requirements(source))
    choices: list[Choice] = []
    for selector, text in (whens[n] for n in ranked([when[0] for when in whens], context)):
        condition = condition_of(selector, offload_device(source))
        if condition != ".false.":
            choices.append(Choice(condition, text))
        if not condition:
            return choices
    return [*choices, Choice("", next((t.strip() for s, t in variants if s is None), ""))]


def _take_body(directive: Directive, source: Source) -> None:
    """What a metadirective applies to depends on its variants, so the parser leaves that open."""
    if directive.name == "begin metadirective":
        if not directive.end and not directive.body:
            raise source.error(directive, "this 'begin metadirective' has no 'end metadirective'")
        return
    variants = [_variant(text, directive, source) for _, text in _variants(directive, source)]
    kinds = tuple(kind for each in variants for kind in _APPLIES_TO.get(each.association, ()))
    # A loop directive right before it has taken it, without its loop.
    last: Node = directive
    while isinstance(last.parent, Directive) and not last.parent.end and last.parent.body == [last]:
        last = last.parent
    if directive.body or not kinds or last.parent is None:
        return
    later = last.parent.body[last.parent.body.index(last) + 1 :]
    following = next((each for each in later if not isinstance(each, Foreign)), None)
    if isinstance(following, Directive) and following.name == "metadirective":
        _take_body(following, source)
    if following and isinstance(following, kinds):
        taken = later[: later.index(following) + 1]
        last.parent.adopt([each for each in last.parent.body if each not in taken])
        directive.adopt(taken)


def _what_to_copy(
    directive: Directive, on_host: list[Choice], on_device: list[Choice], source: Source
) -> Directive:
    """The directive, or a construct around it inside which no IF can stand or should."""
    root = directive
    while (outer := _holding_only(root)) and outer.association is Association.LOOP:
        root = outer
    target = _holding_only(root)
    while target and "target" not in target.leaves:
        target = _holding_only(target)
    variants = [_variant(choice.variant, directive, source) for choice in on_host + on_device]
    # A kernel that is all one loop construct is launched with a thread for each iteration.
    is_known_outside = len(on_host) == len(on_device) == 1
    has_teams = any(each.leaves[0] == "teams" for each in variants)
    return target if target and (has_teams or is_known_outside) else root


def _holding_only(node: Node) -> Directive | None:
    outer = node.parent
    return outer if isinstance(outer, Directive) and outer.body == [node] else None


def _offloads(target: Directive) -> str:
    tests = [each for each in target.named("if") if each.modifiers in ([], ["target"])]
    numbers = [each.items[0] for each in target.named("device")]
    return conjunction(*(each.items[0] for each in tests), is_offload_device(*numbers or [None]))


def _become(directive: Node, variant: Directive) -> None:
    body = directive.body
    if variant.association not in _APPLIES_TO:
        replace(directive, [] if variant.name == "nothing" else variant, body)
        return
    if isinstance(directive, Directive) and directive.end and len(body) > 1:
        variant.end = changed(directive.end, name=variant.name, spelling=[])
    variant.adopt(body)
    replace(directive, variant)


RULES = (choose_directive,)
