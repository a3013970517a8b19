"""The `allocate` and `allocators` directives, the `allocate` clause, and `uses_allocators`.

Predefined allocators all give ordinary memory, so without `align` there is nothing to tell the IR.
"""

import re
from itertools import takewhile
from typing import NamedTuple

from xomp.frontend.compound import peel
from xomp.frontend.constants import count_of
from xomp.frontend.edit import Code, build, dissolve, marker_call, replace, set_body
from xomp.frontend.respell.rule import rule
from xomp.frontend.respell.simd import drop_simd
from xomp.frontend.source import Source
from xomp.frontend.text import base_name, call_of, masked, split, squeezed
from xomp.frontend.tree import Block, Clause, Directive, Interface, Node, Statement, Unit
from xomp.frontend.vocabulary import Association

_PREDEFINED = re.compile(
    r"omp_(default|large_cap|const|high_bw|low_lat|cgroup|pteam|thread)_mem_alloc"
)
_FLANG_TAKES_IT = ("parallel", "sections", "single", "task", "taskgroup", "teams")
_REDUCTIONS = ("reduction", "in_reduction", "task_reduction")
_ALIGNMENT_TRAIT = 2
_EXECUTABLE = re.compile(
    r"[\w$%()]+=.*|\w+:(?!:).*|(?:call|print|read|goto|return|stop|errorstop|continue|select).*"
    r"|(?:if|write|(?:de)?allocate|open|close|inquire|where|forall|associate|nullify)\(.*"
    r"|(?:rewind|backspace|endfile|flush|wait|pause).*"
)


class Request(NamedTuple):
    """What one directive or clause asks for."""

    items: list[str]
    allocator: str
    align: int

    @property
    def is_custom(self) -> bool:
        return bool(self.allocator) and not _PREDEFINED.fullmatch(squeezed(self.allocator))

    @property
    def is_ordinary(self) -> bool:
        return bool(self.allocator) and not self.is_custom and not self.align


def _request(items: list[str], parts: list[Clause], where: Directive, source: Source) -> Request:
    allocator, align = "", 0
    for part in parts:
        if part.name == "align":
            align = count_of(part, where, source)
        elif part.name == "allocator" and part.argument:
            allocator = part.argument
        else:
            raise source.error(where, f"expected 'allocator' or 'align', not '{part.name}'")
    if align & (align - 1):
        raise source.error(where, "an alignment must be a power of two")
    return Request(items, allocator, align)


def _clause_request(clause: Clause, directive: Directive, source: Source) -> Request:
    parts = [Clause(*call_of(each), directive.place) for each in clause.modifiers]
    if len(parts) == 1 and (parts[0].name not in ("align", "allocator") or not parts[0].argument):
        parts = [Clause("allocator", clause.modifiers[0])]
    return _request(clause.items, parts, directive, source)


def _marker(name: str, *values: str) -> list[str]:
    return ["continue", marker_call(name, *(f"%val({each})" for each in values))]


def _directives(requests: list[Request], origin: Directive, source: Source) -> list[Node]:
    """Of the directives that name variables, `flush` is the one that does nothing else."""
    nodes: list[Node] = []
    for request in requests:
        if request.is_ordinary:
            continue
        if part := next((each for each in request.items if "%" in each), None):
            raise source.error(origin, f"an allocator for the component '{part}' is not supported")
        names = [
            source.scope_at(origin).common_block(name)[0] if name.startswith("/") else name
            for name in map(squeezed, request.items)
        ]
        handle = [f"0_8 + {request.allocator}"] if request.allocator else []
        marker = _marker(f"allocate{len(handle)}", f"{request.align}_8", *handle)
        nodes += build(origin, marker, f"!$omp flush({', '.join(names)})")
    return nodes


def _allocated_by(node: Node | None) -> list[str]:
    """The objects of an ALLOCATE statement."""
    if not isinstance(node, Statement) or node.outline != "allocate()":
        return []
    inside = call_of(node.text)[1] or ""
    objects = split(inside[masked(inside).rfind(":") + 1 :])
    names = (squeezed(each) for each in objects if "=" not in masked(each))
    return [each[: masked(each).rfind("(")] if each.endswith(")") else each for each in names]


@rule("allocators")
def follow_allocate_statement(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang."""
    objects = _allocated_by(directive.body[-1] if directive.body else None)
    requests = [_clause_request(each, directive, source) for each in directive.named("allocate")]
    if not objects or any(squeezed(item) not in objects for r in requests for item in r.items):
        raise source.error(directive, "expected an ALLOCATE statement for the listed variables")
    replace(directive, directive.body, _directives(requests, directive, source))


@rule("allocate")
def place_allocate_directive(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang."""
    parent = directive.parent
    assert parent is not None
    later = parent.body[parent.body.index(directive) :]
    group = list(takewhile(lambda n: isinstance(n, Directive) and n.name == "allocate", later))
    statement = next(iter(later[len(group) :]), None)
    objects = _allocated_by(statement)
    for other in group[1:]:
        if isinstance(other, Directive) and not other.argument and directive.argument:
            place_allocate_directive.rewrite(_moved_before(other, directive), source)
    request = _request(split(directive.argument or ""), directive.clauses, directive, source)
    if statement and objects and set(map(squeezed, request.items)) <= set(objects):
        if not request.items:
            # It stands for the variables that the others leave, and they are still to be done.
            lists = (each.argument or "" for each in group if isinstance(each, Directive))
            named = {squeezed(item) for each in lists for item in split(each)}
            request = request._replace(items=[each for each in objects if each not in named])
        nodes = _directives([request] if request.items else [], directive, source)
        position = parent.body.index(statement) + 1
        parent.adopt([*parent.body[:position], *nodes, *parent.body[position:]])
    elif not request.items or not isinstance(parent, Block):
        raise source.error(directive, "expected an ALLOCATE statement for the listed variables")
    elif nodes := _directives([request], directive, source):
        _run_first(parent, nodes, directive, source)
    dissolve(directive)


def _moved_before(directive: Directive, other: Directive) -> Directive:
    replace(directive)
    replace(other, directive, other)
    return directive


def _run_first(block: Block, nodes: list[Node], origin: Directive, source: Source) -> None:
    """Puts code before the first executable statement. A module gets a procedure to hold it."""
    first_procedure = next((n for n, each in enumerate(block.body) if isinstance(each, Unit)), 0)
    end = first_procedure - 1 if first_procedure else len(block.body)
    if isinstance(block, Unit) and block.kind in ("module", "submodule"):
        name = f"{source.fresh_name('allocate')}_{block.name[:40]}"
        holder: Code = [f"subroutine {name}", nodes, "end subroutine"]
        block.adopt([*block.body, *build(origin, () if first_procedure else "contains", holder)])
        return
    position = next((n for n, each in enumerate(block.body) if _is_executable(each)), end)
    block.adopt([*block.body[:position], *nodes, *block.body[position:]])


def _is_executable(node: Node) -> bool:
    if isinstance(node, Directive):
        return node.association is not Association.DECLARATION
    if isinstance(node, Statement):
        return bool(_EXECUTABLE.fullmatch(node.outline))
    return isinstance(node, Block) and not isinstance(node, Interface | Unit)


@rule("target", clauses="uses_allocators")
def make_allocators(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. The CPU device can use an allocator that the host makes."""
    made: dict[str, dict[str, str | None]] = {}
    for clause in directive.drop("uses_allocators"):
        for name, traits in map(call_of, clause.items):
            if not _PREDEFINED.fullmatch(name):
                made[name] = {"traits": traits, **dict(map(call_of, clause.modifiers))}
    if not made:
        return
    starts: list[str] = []
    for name, given in made.items():
        traits = given["traits"] or "[omp_alloctrait ::]"
        space = given.get("memspace") or "omp_default_mem_space"
        starts.append(f"{name} = omp_init_allocator({space}, size({traits}), {traits})")
        if not given["traits"] or not _may_align(traits, directive, source):
            _forget_allocator(name, directive, source)
    directive.add("firstprivate", *made)
    # The allocators must outlive the region.
    directive.drop("nowait")
    replace(
        directive,
        "continue; block; use omp_lib, only: omp_init_allocator, omp_destroy_allocator",
        "use omp_lib, only: omp_alloctrait, omp_allocator_handle_kind, omp_default_mem_space",
        f"integer(omp_allocator_handle_kind) :: {', '.join(made)}",
        [starts, directive, [f"call omp_destroy_allocator({name})" for name in made], "end block"],
    )


def _may_align(traits: str, directive: Directive, source: Source) -> bool:
    symbol = source.scope_at(directive).lookup(squeezed(traits))
    value = symbol.detail("init") if symbol and "PARAMETER" in symbol.attributes else ""
    return not value or f"key={_ALIGNMENT_TRAIT}_" in value


def _forget_allocator(name: str, target: Directive, source: Source) -> None:
    """Of its traits, only the alignment could show in a private variable."""
    for directive in target.find(Directive):
        for clause in directive.named("allocate") if directive.name != "allocators" else ():
            request = _clause_request(clause, directive, source)
            if squeezed(request.allocator) == name and not request.align:
                directive.swap(clause)


@rule(clauses="allocate")
def mark_allocate_clause(directive: Directive, source: Source) -> None:
    """Flang refuses the clause on loops, on `target`, for a reduction, and with `align`."""
    requests = {c: _clause_request(c, directive, source) for c in directive.named("allocate")}
    reduced = set(directive.variables(*_REDUCTIONS))
    is_plain = not any(r.align or reduced & set(map(base_name, r.items)) for r in requests.values())
    if directive.name in _FLANG_TAKES_IT and is_plain:
        return
    listed = directive.variables("private", "firstprivate", "lastprivate", "linear", *_REDUCTIONS)
    for clause, request in requests.items():
        if stray := next((each for each in request.items if base_name(each) not in listed), None):
            raise source.error(clause, f"'{stray}' is in no clause that makes it private")
    directive.drop("allocate")
    if not (special := [each for each in requests.values() if each.is_custom or each.align]):
        return
    if refused := reduced.intersection(base_name(item) for r in special for item in r.items):
        message = f"this 'allocate' is not supported for the reduction of '{min(refused)}'"
        raise source.error(directive, message)
    if directive.name == "target":
        directive = _in_a_task(directive, special)
    _isolate_innermost(directive)
    align = str(max(each.align for each in special))
    if directive.name in _FLANG_TAKES_IT:
        for each in special:
            allocator = f"{each.allocator}: " if each.allocator else ""
            directive.add("allocate", allocator + ", ".join(each.items))
        directive.mark(f"omp.{directive.name}", "align", align)
        return
    scope = source.scope_at(directive)
    wanted = [(each, scope.lookup(base_name(item))) for each in special for item in each.items]
    markers = [_marker("allocator", f"0_8 + {each.allocator or 1}") for each, _ in wanted]
    names = [symbol.name if symbol else "" for _, symbol in wanted]
    directive.mark("omp.loop_nest", "allocate", align, *names)
    replace(directive, markers, directive)


def _isolate_innermost(directive: Directive) -> None:
    """The clause is for the construct that makes the copies. `parallel do` can stay whole."""
    if directive.name.endswith(("do simd", "distribute simd", "taskloop simd")):
        drop_simd(directive)
    is_loop = directive.association is Association.LOOP
    while " " in directive.name and (not is_loop or directive.name.startswith(("target", "teams"))):
        peel(directive)


def _in_a_task(target: Directive, requests: list[Request]) -> Directive:
    """A kernel's own copies are made before its allocators are known, so a task copies them."""
    items = ", ".join(item for each in requests for item in each.items)
    head = f"!$omp task if(.false.) default(shared) firstprivate({items})"
    set_body(target, head, target.body, "!$omp end task")
    return target.find(Directive)[1]


RULES = (
    make_allocators,
    follow_allocate_statement,
    place_allocate_directive,
    mark_allocate_clause,
)
