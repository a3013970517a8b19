"""The 64-bit word that tells libomptarget what to do with one map entry."""

from xomp.dialects.tgt import MapType as MapType

MOTION = MapType.TO | MapType.FROM
MODIFIERS = MapType.IMPLICIT | MapType.CLOSE | MapType.PRESENT | MapType.OMPX_HOLD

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
