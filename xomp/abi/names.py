"""The names that the linker knows Fortran's entities by, as Flang spells them.

FIR names an entity by its scopes: `_QMshapesParea` is procedure `area` of module `shapes`.
Fortran's own names are in lower case, so each capital starts a part.
"""

import ctypes
import re
from functools import cache

_EXTERNAL_PROCEDURE = re.compile(r"_QP([^A-Z]+)")
_QUADRUPLE_MATHS = re.compile(r"_FortranA(\w+)F128")
"""Flang's runtime is usually built without these wrappers, so the C library is called directly."""

DIRECT_LAUNCHES = "xomp.direct_launches"
"""A link defines this if no thread but OpenMP's can launch a kernel or unmap data."""
MAY_UNMAP_FOR_OTHERS = "may unmap data for a caller in another language"
"""What a unit tells the link, so that it can decide that."""
NO_DEVICE_VERSION = "has no device version"
POINTED_TO = "is pointed to"
"""What the link tells units. The values are procedures."""
IS_OURS = "'{}' leads to no code from another compiler"
"""What a unit can ask the link about a procedure."""


@cache
def is_in_c_library(name: str) -> bool:
    return hasattr(ctypes.CDLL("libm.so.6"), name)


def link_name(name: str) -> str:
    """An external procedure `f` is `f_`, and the dots of the compiler's own tables become `X`."""
    if external := _EXTERNAL_PROCEDURE.fullmatch(name):
        return f"{external[1]}_"
    if quadruple := _QUADRUPLE_MATHS.fullmatch(name):
        return f"{quadruple[1].lower()}f128"
    return name.replace(".", "X") if name.startswith("_Q") else name


def source_name(name: str) -> str:
    """`_QMphysicsFstepEdt` is `dt`."""
    return re.split("[A-Z]", name)[-1] if name.startswith("_Q") else name


def variable_name(name: str) -> str:
    """The same for a user's variable, and otherwise empty. A name with a dot is the compiler's."""
    own = source_name(name)
    return own if name.startswith("_Q") and "E" in name and "." not in own else ""


def type_description_name(type_name: str) -> str:
    """The FIR global that describes a derived type: `_QMmTtK4` has `_QMmE.dt.t.4`."""
    scope, _, name = type_name.rpartition("T")
    return f"{scope}E.dt.{name.replace('KN', '.-').replace('K', '.')}"
