"""`scope`, and `nowait` with a condition."""

from xomp.frontend.duplicate import copies
from xomp.frontend.edit import build, replace
from xomp.frontend.respell.choice import branches
from xomp.frontend.respell.rule import rule
from xomp.frontend.source import Source
from xomp.frontend.tree import Clause, Directive


@rule(clauses="nowait")
def branch_on_nowait(directive: Directive, source: Source) -> None:
    """Flang does not parse an argument of `nowait`."""
    if not (condition := directive.value_of("nowait")):
        return
    directive.drop("nowait")
    without, waiting = (twins[directive] for twins in copies(directive, 2, source))
    assert isinstance(without, Directive)
    without.clauses.append(Clause("nowait"))
    replace(directive, branches([condition, ""], [without, waiting]))
    for inner in (*without.find(Directive)[1:], *waiting.find(Directive)[1:]):
        if source.root in inner.ancestors():
            branch_on_nowait.rewrite(inner, source)


@rule("scope")
def spell_scope(directive: Directive, source: Source) -> None:
    """Not yet implemented in Flang. It is a loop with one iteration for each thread."""
    if directive.clauses == directive.named("nowait"):
        replace(directive, directive.body, () if directive.clauses else "!$omp barrier")
        return
    thread, threads = source.fresh_name("thread"), source.fresh_name("threads")
    (loop,) = build(
        directive, f"!$omp do schedule(static, 1) {' '.join(map(str, directive.clauses))}"
    )
    assert isinstance(loop, Directive)
    loop.mark("omp.wsloop", "scope")
    replace(
        directive,
        f"continue; block; use omp_lib, only: omp_get_num_threads; integer :: {thread}, {threads}",
        f"{threads} = omp_get_num_threads()",
        loop,
        [f"do {thread} = 1, {threads}", directive.body, "end do", "end block"],
    )


RULES = (branch_on_nowait, spell_scope)
