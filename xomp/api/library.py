"""Compiled procedures in this process, called as Python functions."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from xomp.api import arguments
from xomp.api.arguments import Array
from xomp.api.code import Code
from xomp.api.interfaces import Dummy, Interface, Way


class Library:
    """What `Program.compile` gives. Its procedures are its attributes, and its items.

    The code is freed when the library is closed, or when it and its procedures are dropped.
    """

    def __init__(self, code: Code, interfaces: Iterable[Interface]) -> None:
        self._code = code
        self._named: dict[str, list[Interface]] = {}
        for interface in interfaces:
            for name in {interface.name, interface.name.rpartition(".")[2]}:
                self._named.setdefault(name, []).append(interface)

    def __getitem__(self, name: str) -> Procedure:
        """A procedure by its name, in any case, or as `module.name`."""
        found = self._named.get(name) or self._named.get(name.lower(), [])
        found = [each for each in found if each.name == name.lower()] or found
        if len(found) > 1:
            raise KeyError(f"'{name}' may be {' or '.join(each.name for each in found)}")
        if not found or self._code.address(found[0].symbol) is None:
            raise KeyError(f"there is no public procedure '{name}'")
        return Procedure(self._code, found[0])

    def __getattr__(self, name: str) -> Procedure:
        try:
            return self[name] if not name.startswith("__") else super().__getattribute__(name)
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self._named)]

    def close(self) -> None:
        """Give up the code and its device image. A later call raises ValueError."""
        self._code.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Procedure:
    """A subroutine or function. It takes its arguments by position or by their Fortran names."""

    def __init__(self, code: Code, interface: Interface) -> None:
        self._code, self._interface = code, interface

    def __repr__(self) -> str:
        names = ", ".join(dummy.name for dummy in self._interface.dummies)
        return f"<procedure {self._interface.name}({names})>"

    @property
    def dtypes(self) -> dict[str, np.dtype[Any] | None]:
        """The dtype of each argument. That of a derived type is a structured one."""
        return {dummy.name: dummy.dtype for dummy in self._interface.dummies}

    def __call__(self, /, *positional: object, **named: object) -> Any:
        """Gives a function's result, then each `intent(out)` scalar that was left out."""
        dummies, result = self._interface.dummies, self._interface.result
        try:
            given = self._bind(positional, named)
            arrays = {
                d.name: arguments.as_array(d, given[d.name]) for d in dummies if d.name in given
            }
            facts = _check_shapes(dummies, arrays)
            left_out = [d for d in dummies if d.name not in given and not d.is_optional]
            arrays |= {dummy.name: arguments.new_array(dummy, facts) for dummy in left_out}
            returned = result and arguments.new_array(result, facts)
        except TypeError as error:
            raise TypeError(f"{self._interface.name}: {error}") from None
        copies = arguments.untangle(arrays) if self._code.offloads else {}
        self._invoke([(arrays | copies).get(dummy.name) for dummy in dummies], returned)
        for dummy in dummies:
            if dummy.name in copies and dummy.may_be_written:
                arrays[dummy.name][...] = copies[dummy.name]
        outputs = [(result, returned), *((dummy, arrays[dummy.name]) for dummy in left_out)]
        values = [arguments.as_python(d, array) for d, array in outputs if d and array is not None]
        return tuple(values) if len(values) > 1 else next(iter(values), None)

    def _bind(self, positional: Sequence[object], named: Mapping[str, object]) -> dict[str, object]:
        """Each value under its dummy's name. None counts as leaving an argument out."""
        if self._interface.obstacle:
            raise TypeError(f"cannot be called from Python: {self._interface.obstacle}")
        dummies = {dummy.name: dummy for dummy in self._interface.dummies}
        if len(positional) > len(dummies):
            raise TypeError(f"takes {len(dummies)} arguments, not {len(positional)}")
        given = dict(zip(dummies, positional, strict=False))
        for name, value in named.items():
            if name.lower() not in dummies or name.lower() in given:
                problem = "is given twice" if name.lower() in given else "is not an argument"
                raise TypeError(f"'{name}' {problem}")
            given[name.lower()] = value
        for name, dummy in dummies.items():
            if given.get(name) is None and not (dummy.is_optional or dummy.is_returned):
                raise TypeError(f"'{name}' is missing")
        return {name: value for name, value in given.items() if value is not None}

    def _invoke(self, arrays: Sequence[Array | None], returned: Array | None) -> None:
        pairs = list(zip(self._interface.dummies, arrays, strict=True))
        words = [word for dummy, array in pairs for word in arguments.words_of(dummy, array)]
        strings = (array for dummy, array in pairs if dummy.way is Way.STRING)
        words += [ctypes.c_int64(0 if array is None else array.itemsize) for array in strings]
        symbol = self._interface.symbol
        if returned is None:
            self._code.call(symbol, None, words)
        elif returned.ndim:
            self._code.call(symbol, None, [ctypes.c_void_p(returned.ctypes.data), *words])
        else:
            value = self._code.call(symbol, arguments.c_type(returned.dtype), words)
            returned[()] = complex(value.real, value.imag) if returned.dtype.kind == "c" else value


def _check_shapes(dummies: Sequence[Dummy], arrays: Mapping[str, Array]) -> dict[str, int]:
    """Gives the numbers that the shapes were computed from."""
    present = [(dummy, arrays[dummy.name]) for dummy in dummies if dummy.name in arrays]
    facts = {name: fact for pair in present for name, fact in arguments.facts_of(*pair).items()}
    for dummy, array in present:
        arguments.check_shape(dummy, array, facts)
    return facts
