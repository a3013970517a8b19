"""The 64-bit word that tells libomptarget what to do with one map entry."""

from enum import IntFlag


class MapType(IntFlag):
    NONE = 0
    TO = 0x1
    FROM = 0x2
    ALWAYS = 0x4
    DELETE = 0x8
    PTR_AND_OBJ = 0x10
    """The base is the address of a pointer, whose device copy is aimed at the mapped data."""
    TARGET_PARAM = 0x20
    """The kernel receives the translated base."""
    RETURN_PARAM = 0x40
    """The runtime overwrites the base with its device address."""
    PRIVATE = 0x80
    LITERAL = 0x100
    """The base's 64 bits are the argument."""
    IMPLICIT = 0x200
    CLOSE = 0x400
    PRESENT = 0x1000
    OMPX_HOLD = 0x2000
    ATTACH = 0x4000
    """Maps nothing: aims the device copy of the pointer at the base to data that is present."""
    NON_CONTIG = 1 << 44


PART_SHIFT, MAX_PART = 16, 0xFFFF
"""Bits that libomptarget only hands on. They tell a mapper that its record is present in part."""

MEMBER_OF_SHIFT = 48
"""The top 16 bits are the one-based position of the entry's parent, or 0."""
MAX_MEMBER_OF = 0xFFFF


def member_of(position: int) -> int:
    """The bits that name the entry at this zero-based position as the parent."""
    return (position + 1) << MEMBER_OF_SHIFT


TOKEN_BIT = 1 << 62
"""Set in the address of a mapping that stands for no data, and serves only as a count."""
