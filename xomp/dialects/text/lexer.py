"""MLIR's tokens by one regular expression, several times as fast as xDSL's lexer."""

import re

from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Span, Token
from xdsl.utils.mlir_lexer import (
    KIND_BY_PUNCTUATION_SPELLING,
    MLIRLexer,
    MLIRToken,
    MLIRTokenKind,
    StringLiteral,
)

SPACE = r"\s*+(?://[^\n]*+\s*+)*+"
STRING = r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"'
NAME = r"(?:[0-9]++|[a-zA-Z$._-][\w$.-]*+)"

_PATTERNS = {
    None: r"->|\.\.\.|\{-\#|\#-\}|[-:,=<>(){}\[\]+?/*|]",
    MLIRTokenKind.BARE_IDENT: r"[a-zA-Z_][\w$.]*",
    MLIRTokenKind.PERCENT_IDENT: f"%{NAME}",
    MLIRTokenKind.EXCLAMATION_IDENT: f"!{NAME}",
    MLIRTokenKind.HASH_IDENT: f"#{NAME}",
    MLIRTokenKind.FLOAT_LIT: r"\d+\.\d*(?:[eE][+-]?\d+)?",
    MLIRTokenKind.INTEGER_LIT: r"0x[0-9a-fA-F]+|\d+",
    MLIRTokenKind.STRING_LIT: STRING,
    MLIRTokenKind.AT_IDENT: rf"@(?:[a-zA-Z_][\w$.]*|{STRING})",
    MLIRTokenKind.CARET_IDENT: rf"\^{NAME}",
}
_KINDS = (None, *_PATTERNS)
_TOKEN = re.compile(SPACE + "(?:" + "|".join(f"({p})" for p in _PATTERNS.values()) + ")", re.ASCII)
_SPACE = re.compile(SPACE + '@?(?=")', re.ASCII)


class Lexer(MLIRLexer):
    """A string is text if it is valid UTF-8, however it is escaped, and bytes otherwise."""

    previous_end = 0
    """Where the token before the latest one ends."""

    def lex(self) -> MLIRToken:
        self.previous_end = self.pos
        match = _TOKEN.match(self.input.content, self.pos)
        if match is None:
            return self._lex_end_or_error()
        group = match.lastindex or 0
        start, self.pos = match.span(group)
        kind = _KINDS[group] or KIND_BY_PUNCTUATION_SPELLING[match[group]]
        if kind is not MLIRTokenKind.STRING_LIT:
            return Token(kind, Span(start, self.pos, self.input))
        literal = StringLiteral(start, self.pos, self.input)
        if "\\" in match[group]:
            try:
                literal.bytes_contents.decode()
            except UnicodeDecodeError:
                kind = MLIRTokenKind.BYTES_LIT
        return Token(kind, literal)

    def _lex_end_or_error(self) -> MLIRToken:
        # xDSL's lexer takes exponential time to find that a string is not closed.
        if quote := _SPACE.match(self.input.content, self.pos):
            span = Span(quote.end(), quote.end() + 1, self.input)
            raise ParseError(span, "End of file reached before closing string literal.")
        return super().lex()
