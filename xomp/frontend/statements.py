"""Physical lines, in either source form, joined into statements and directives, and back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from xomp.dialects.place import Place
from xomp.frontend.text import masked

_LAST_COLUMN = 72
_LINE_MARKER = re.compile(r'#line (?:"(.*)" )?(\d+)$')
_OTHER_DIRECTIVE = re.compile(r"(?:\s*!|[c*])(?:dir\$|\$ompx|\$omx)", re.I)
_FREE_SENTINEL = re.compile(r"\s*!\$(omp)?(?=[\s&]|$)", re.I)
_FIXED_SENTINEL = re.compile(r"[!c*]\$(omp|(?=[ \d]{3}| *\t))", re.I)
_FIXED_TAB = re.compile(r"([ \d]{0,5})\t([1-9]?)")
_LABEL = re.compile(r"\s*(\d+)\s*")
_FORMAT = re.compile(r"\s*\d+\s*format\s*\(", re.I)
_QUOTE_OR_COMMENT = re.compile("['\"!]")


class Kind(Enum):
    FORTRAN = auto()
    OPENMP = auto()
    OTHER = auto()
    """Another compiler's directive, which is passed on as it is."""


@dataclass
class Line:
    """A logical line: one statement or directive, without its comments and continuation marks."""

    kind: Kind
    text: str
    starts: list[tuple[int, Place]]
    """For each physical line, where its part of the text starts and where that is in the file."""
    spelling: list[str] = field(default_factory=list[str])
    """The physical lines as they were written. Empty if this was not alone on them."""

    @property
    def place(self) -> Place:
        return self.place_at(len(self.text) - len(self.text.lstrip()))

    def place_at(self, offset: int) -> Place:
        start, place = next(each for each in reversed(self.starts) if each[0] <= offset)
        return place._replace(column=place.column + offset - start)


def read_lines(source: str, path: str, fixed: bool) -> Iterator[Line]:
    """Reads a source file that needs no preprocessing, or what Flang's preprocessor prints."""
    line: Line | None = None
    number, quote, is_open = 0, "", False
    for physical in source.removeprefix("\ufeff").split("\n"):
        physical, number = physical.removesuffix("\r"), number + 1
        if marker := _LINE_MARKER.match(physical):
            path, number = marker[1] or path, int(marker[2]) - 1
            continue
        parts = _fixed_parts(physical) if fixed else _free_parts(physical, is_open)
        if parts is None:
            continue
        kind, column, code, continues = parts
        if line is None or not continues:
            yield from _statements_of(line) if line else ()
            line, quote = Line(kind, "", []), ""
        else:
            line.spelling += [""] * (number - line.starts[-1][1].line - 1)
        if kind is not Kind.OTHER:
            code, quote = _without_comment(code, quote)
        is_open = not fixed and code.rstrip().endswith("&")
        if is_open:
            code = code.rstrip()[:-1]
        elif fixed and quote:
            code = code.ljust(_LAST_COLUMN - column)
        line.starts.append((len(line.text), Place(path, number, column + 1)))
        line.text += code
        line.spelling.append(physical)
    yield from _statements_of(line) if line else ()


_Parts = tuple[Kind, int, str, bool]
"""A line's kind, where its code starts, that code, and whether it continues the line before."""


def _free_parts(line: str, is_open: bool) -> _Parts | None:
    kind, start = Kind.FORTRAN, 0
    if sentinel := _FREE_SENTINEL.match(line):
        kind, start = Kind.OPENMP if sentinel[1] else kind, sentinel.end()
    elif line.lstrip().startswith("!") and _OTHER_DIRECTIVE.match(line):
        return Kind.OTHER, 0, line, is_open
    code = line[start:].lstrip()
    if code[:1] in ("", "!", "#"):
        return None
    if is_open and code.startswith("&"):
        start = len(line) - len(code) + 1
    elif is_open and not start:
        return kind, -1, f" {line}", True
    return kind, start, line[start:], is_open


def _fixed_parts(line: str) -> _Parts | None:
    if _OTHER_DIRECTIVE.match(line):
        return Kind.OTHER, 0, line, False
    kind = Kind.FORTRAN
    if sentinel := _FIXED_SENTINEL.match(line):
        kind = Kind.OPENMP if sentinel[1] else kind
        line = " " * sentinel.end() + line[sentinel.end() :]
    if tab := _FIXED_TAB.match(line):
        line = tab[1].ljust(5) + tab[2].ljust(1) + line[tab.end() :]
    line = line[:_LAST_COLUMN]
    is_comment = line.lstrip().startswith("!") and line.index("!") != 5
    if not line.strip() or line[0] in "cCdD*#" or is_comment:
        return None
    if not line[:5].strip() and line[5:6].strip(" 0"):
        return kind, 6, line[6:], True
    return kind, 0, line[:5] + line[5:6].replace("0", " ") + line[6:], False


def _without_comment(code: str, quote: str) -> tuple[str, str]:
    """Also gives the quote of the string that is open at the end."""
    for match in _QUOTE_OR_COMMENT.finditer(code):
        if not quote and match[0] == "!":
            return code[: match.start()], ""
        if quote in ("", match[0]):
            quote = "" if quote else match[0]
    return code, quote


def _statements_of(line: Line) -> Iterator[Line]:
    """A line may hold several statements, with semicolons between them."""
    if line.kind is not Kind.FORTRAN or ";" not in line.text or _FORMAT.match(line.text):
        yield line
        return
    for part in re.finditer(r"[^;\s][^;]*", masked(line.text)):
        text = line.text[part.start() : part.end()]
        yield Line(line.kind, text, [(0, line.place_at(part.start()))])


def split_label(text: str) -> tuple[str, str]:
    label = _LABEL.match(text)
    return (str(int(label[1])), text[label.end() :].strip()) if label else ("", text.strip())


def spell(head: str, code: str, column: int, fixed: bool) -> list[str]:
    """Physical lines for code that follows a label or sentinel, starting at a column if it can."""
    line = head.ljust(max(column - 1, 6 if fixed else len(head) + bool(head))) + code
    if not fixed:
        return [line]
    mark = f"{head[:5] if head.startswith('!') else '':5}&"
    width = _LAST_COLUMN - len(mark)
    rest = range(_LAST_COLUMN, len(line), width)
    return [line[:_LAST_COLUMN], *(mark + line[start : start + width] for start in rest)]


def join_lines(pieces: Iterable[tuple[Place, list[str]]]) -> str:
    """A source file in which each piece seems to Flang to stand at its place."""
    lines: list[str] = []
    path, number = "", 0
    for place, spelling in pieces:
        if place.path == path and 0 <= place.line - number <= 2:
            lines += [""] * (place.line - number)
        else:
            lines.append(f'#line {place.line} "{quotable(place.path)}"')
        lines += spelling
        path, number = place.path, place.line + len(spelling)
    return "\n".join(lines) + "\n"


def quotable(path: str) -> str:
    """Flang reads no escapes in `#line`, so other characters stand in for those that need one."""
    return path.translate({ord('"'): "\uf022", ord("\n"): "\uf00a"})
