"""When Flang stops: is it the program's fault or Flang's, and which directive is to blame?"""

import re
from bisect import bisect_left

from xomp.backend.tools import ToolError
from xomp.frontend.flang import FlangError
from xomp.frontend.source import Source
from xomp.frontend.tree import Directive, Node
from xomp.frontend.unparse import Writer

_OWN_FAULT = re.compile(
    r"not yet implemented: .*|Internal: .*|fatal internal error: .*|'\w+\.[\w.]+' op .*"
    r"|verification of lowering to FIR failed|Lowering to LLVM IR failed"
)
_PLACE = re.compile(r"^(.+:\d+:\d+): error: ", re.M)

_WAYS_ROUND = {
    "target.*Ancestor": "end the outer region, and do this work on the host before the next",
    "target.*'fir.call' op": "make the internal procedure that it calls a module procedure",
    "target (data|enter|exit|update)": "give each list item a directive of its own",
    "target": "move the body of the construct into a `declare target` procedure",
    "declare": "move the directive to the program unit that uses it",
    "atomic": "use `critical` instead",
    "interop": "pass addresses with `use_device_addr`, and wait with `taskwait depend`",
    "": "move the body of the construct into a procedure",
}
"""By a pattern for the directive's name and Flang's reason. The first match counts."""


def is_flangs_fault(error: FlangError) -> bool:
    return bool(error.crash or _OWN_FAULT.search(str(error)) or not error.is_located)


def blame(error: FlangError, source: Source) -> ToolError:
    """The error to show. Finding the directive takes a few more runs of Flang."""
    if not is_flangs_fault(error):
        return error
    said = _OWN_FAULT.search(str(error))
    reason = said[0] if said else error.crash or str(error).partition("\n")[0] or "it gave no line"
    if (culprit := _culprit(source)) is None:
        place = _PLACE.search(str(error))
        where = place[1] if place else f"{source.flang.source}:1:1"
        return ToolError.at(where, f"Flang could not compile this file ({reason})")
    place = source.shown(culprit.place)
    case = f"{culprit.name}: {reason}"
    way_round = next(way for pattern, way in _WAYS_ROUND.items() if re.match(pattern, case))
    if len(culprit.leaves) > 1 and error.crash:
        way_round = f"write its constructs as separate directives, or {way_round}"
    return source.error(
        culprit,
        f"Flang cannot compile this '{culprit.name}' directive ({reason})\n"
        f"{place}: note: this is a fault of Flang; to get round it, {way_round}",
    )


def _culprit(source: Source) -> Directive | None:
    """The first directive with which Flang fails, when all later ones are left out."""
    directives = source.root.find(Directive)

    def fails_with(count: int) -> bool:
        left_out = set[Node](directives[count:])
        writer = Writer(source.flang.is_fixed_form, lambda n: n.body if n in left_out else None)
        try:
            source.flang.emit_fir(writer.text_of(source.root))
        except FlangError as error:
            return is_flangs_fault(error)
        return False

    if not directives or fails_with(0):
        return None
    return directives[bisect_left(range(1, len(directives)), True, key=fails_with)]
