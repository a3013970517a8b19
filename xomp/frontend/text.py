"""Taking Fortran text apart at the places that are outside its strings and brackets."""

import re
from collections.abc import Iterator

_STRING = re.compile(r"""'[^']*'|"[^"]*\"""")
_STRING_OR_BLANKS = re.compile(rf"({_STRING.pattern})|\s+")
_NAME = re.compile(rf"{_STRING.pattern}|\.[a-z]+\.|%\s*\w+|\d[\w.]*|([a-z_][\w$]*)", re.I)
_BRACKET = re.compile(rf"{_STRING.pattern}|[()\[\]]")


def squeezed(text: str) -> str:
    """In lower case and without blanks, which fixed form ignores. Strings keep their blanks."""
    return _STRING_OR_BLANKS.sub(lambda match: match[1] or "", text).lower()


def masked(text: str) -> str:
    """The text, at the same length, with `_` for all that is in strings and in brackets."""
    parts: list[str] = []
    depth = start = 0
    for match in _BRACKET.finditer(text):
        if match[0] in "([":
            depth += 1
            if depth == 1:
                parts.append(text[start : match.end()])
                start = match.end()
        elif match[0] in ")]":
            depth -= 1
            if depth == 0:
                parts.append("_" * (match.start() - start))
                start = match.start()
        elif depth == 0:
            parts += text[start : match.start() + 1], "_" * (len(match[0]) - 2)
            start = match.end() - 1
    return "".join(parts) + ("_" * (len(text) - start) if depth > 0 else text[start:])


def split(text: str, separator: str = ",") -> list[str]:
    """The stripped parts between the outermost separators. Blank text has none."""
    parts: list[str] = []
    start = 0
    for part in masked(text).split(separator) if text.strip() else ():
        parts.append(text[start : start + len(part)].strip())
        start += len(part) + len(separator)
    return parts


def call_of(text: str) -> tuple[str, str | None]:
    """`Name(inside)` as `("name", "inside")`, and a bare `Name` as `("name", None)`."""
    name, bracket, rest = text.partition("(")
    return squeezed(name), rest[: rest.rfind(")")].strip() if bracket else None


def base_name(item: str) -> str:
    """The variable that a list item such as `x%a(1:n)` is part of, or a common block's `/name/`."""
    return squeezed(re.split(r"[(%\[]", item)[0])


def names_in(text: str) -> Iterator[str]:
    """The names that an expression or statement mentions, keywords too but not components."""
    return (match[1].lower() for match in _NAME.finditer(text) if match[1])


def renamed(text: str, replacements: dict[str, str]) -> str:
    """The text with other text for some lower-case names, except as keywords of arguments."""

    def replacement(match: re.Match[str]) -> str:
        new = replacements.get((match[1] or "").lower())
        return match[0] if new is None or _is_keyword(text, *match.span()) else new

    return _NAME.sub(replacement, text)


def _is_keyword(text: str, start: int, end: int) -> bool:
    if not re.match(r"\s*=(?![=>])", text[end:]):
        return False
    opened: list[int] = []
    for bracket in _BRACKET.finditer(text, 0, start):
        if bracket[0] in "([":
            opened.append(bracket.start())
        elif bracket[0] in ")]":
            opened = opened[:-1]
    before = squeezed(text[: opened[-1]]) if opened else ""
    return bool(re.search(r"\w$", before)) and not before.endswith(("forall", "concurrent"))
