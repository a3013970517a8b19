"""Limits on input, far above what programs need, beyond which it is refused at once."""

MAX_INPUT_BYTES = 512 << 20
MAX_REGION_DEPTH = 5000
MAX_ATTRIBUTE_DEPTH = 200
"""Of types, attributes and locations, through aliases too."""
MAX_ALIAS_BYTES = 16 << 20
"""Of one alias with the aliases in it written out."""
MAX_INTEGER_BITS = 4096
MAX_ALIGNMENT = 2 << 20
"""Of a global, since an object file is padded to it."""
MAX_PADDING = 64 << 20
"""The zeros that fill a global after a string that is shorter."""
MAX_OBJECT_BYTES = 1 << 47
"""Of one type: all that a process can address."""
MAX_DECIMAL_EXPONENT = 99_999

PYTHON_FRAMES = 30 * MAX_REGION_DEPTH
"""The recursion limit under which the deepest input can be parsed, lowered and printed."""
