"""The base of FIR's types: equal types are one object.

A single record type can run to kilobytes and appear on most lines of a module. Interning makes
comparing and hashing it a matter of identity, so types are cheap keys for any table.
"""

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.parser import AttrParser
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.extend import ByInheritance

_T = TypeVar("_T")

_INSTANCES: dict[tuple[type, tuple[Attribute, ...]], Any] = {}


class _Interning(ByInheritance):
    def __call__(cls: type[_T], *args: Any, **kwargs: Any) -> _T:  # pyright: ignore[reportGeneralTypeIssues]
        made: Any = type.__call__(cls, *args, **kwargs)
        return _INSTANCES.setdefault((cls, made.parameters), made)


class FIRType(ParametrizedAttribute, TypeAttribute, metaclass=_Interning):
    """Any type of the `fir` dialect."""

    def __init_subclass__(cls) -> None:
        # Set on each class, or `irdl_attr_definition` would generate structural ones.
        for method in ("__eq__", "__hash__"):
            setattr(cls, method, getattr(object, method))

    def __init__(self, *parameters: Attribute):
        super().__init__(*parameters)

    @classmethod
    def new(cls, params: Sequence[Attribute]) -> Self:
        key = (cls, tuple(params))
        return _INSTANCES.get(key) or _INSTANCES.setdefault(key, super().new(params))

    @classmethod
    def parse_unchecked(cls, parser: AttrParser) -> Sequence[Attribute]:
        """Read what follows the type's name."""
        return ()

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        start = parser.pos
        try:
            return cls.new(cls.parse_unchecked(parser)).parameters
        except VerifyException as error:
            parser.raise_error(str(error), start)

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]:
        return self.new, (self.parameters,)
