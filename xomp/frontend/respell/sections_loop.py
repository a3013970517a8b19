"""`sections` as a loop. Flang gives its ops a wrong location, so no mark can reach them."""

from xomp.frontend.edit import declare, set_body
from xomp.frontend.respell.allocators import mark_allocate_clause
from xomp.frontend.source import Source
from xomp.frontend.tree import Clause, Directive, Node


def turn_into_loop(directive: Directive, source: Source) -> None:
    """Each section becomes an iteration. They are still dealt to the threads in turn."""
    sections: list[list[Node]] = [[]]
    for node in directive.body:
        if isinstance(node, Directive) and node.name == "section":
            sections.append([])
        else:
            sections[-1].append(node)
    for inner in directive.find(Directive):
        if inner.name.startswith("cancel") and inner.constructs_around()[:1] == [directive]:
            inner.clauses = [Clause("do") if c.name == "sections" else c for c in inner.clauses]
    index = source.fresh_name("section")
    declare(directive.unit, f"integer :: {index}")
    cases = [(f"case ({n})", nodes) for n, nodes in enumerate(filter(None, sections), 1)]
    loop = f"do {index} = 1, {len(cases)}", f"select case ({index})", cases, "end select", "end do"
    directive.name = directive.name.replace("sections", "do")
    directive.add("schedule", "static", "1")
    set_body(directive, loop)
    if directive.named("allocate"):
        mark_allocate_clause.rewrite(directive, source)
