"""Removes, before it is parsed, the part of Flang's output that no program can notice.

Every procedure declares every named constant of every module that it uses, which is often most of
a file. This works on Flang's generic syntax, changes no other text, and keeps line numbers.
"""

import re
from collections import Counter

from xomp.abi.names import BUILTIN_MODULES

_VALUE = re.compile(r"%\d+")
_CONSTANT = re.compile(
    r'(%\d+) = "fir\.address_of"\(\) <\{symbol = @[\w.]+\}> : [^\n]*\n'
    r' *(%\d+) = "fir\.declare"\(\1\) <\{fortran_attrs = #fir\.var_attrs<parameter>, [^\n]*'
)
_SYMBOL = re.compile(r"@[\w.]+")
_DECLARATION = re.compile(
    r'\n  "fir\.global"\(\) <\{constant, sym_name = "[\w.]+", symref = (@[\w.]+), [^\n]*'
    r"\n  \}\) : [^\n]*"
)
_BUILTIN_TYPE_INFO = re.compile(
    r'\n  "fir\.(?:global|type_info)"\(\) <\{[\w", =]*?sym_name = "' + BUILTIN_MODULES + r"[^\n]*"
    r"(?:\n  (?!\}\))[^\n]*)*+\n  \}\) : [^\n]*"
)


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def trim_unused(text: str) -> str:
    values = Counter(_VALUE.findall(text))
    # The address occurs in its definition and the declaration; the declaration nowhere else.
    text = _CONSTANT.sub(
        lambda pair: _blank(pair) if (values[pair[1]], values[pair[2]]) == (2, 1) else pair[0], text
    )
    symbols = Counter(_SYMBOL.findall(text))
    text = _DECLARATION.sub(lambda op: _blank(op) if symbols[op[1]] == 1 else op[0], text)
    # Descriptors of the builtin types are found by name, so they go only if nothing mentions one.
    without_builtins = _BUILTIN_TYPE_INFO.sub(_blank, text)
    return text if BUILTIN_MODULES in without_builtins else without_builtins
