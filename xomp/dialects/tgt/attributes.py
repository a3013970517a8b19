"""Map types, and the type of an entry."""

from enum import IntFlag

from xdsl.ir import ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition

from xomp.dialects.omp.attributes import FlagsEnumAttr


class MapType(IntFlag):
    """What to do with an entry. The values are libomptarget's."""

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


@irdl_attr_definition
class MapTypeAttr(FlagsEnumAttr[MapType]):
    """`#tgt<map_type to|from>`"""

    name = "tgt.map_type"


@irdl_attr_definition
class EntryType(ParametrizedAttribute, TypeAttribute):
    """No value at run time. Only `tgt` ops take one, straight from the op that defines it."""

    name = "tgt.entry"
