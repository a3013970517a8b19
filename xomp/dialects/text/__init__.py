"""Reading and printing MLIR text. `xomp.dialects.reader` is the way in.

The parser is xDSL's, under three layers: `literals` reads constants exactly, `attributes` adds
aliases, locations and memory of the types met, and `operations` reads Flang's lines quickly.
"""
