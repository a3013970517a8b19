"""Checks that Flang's IR has what each directive asks for."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp

from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError, Place
from xomp.frontend.tree import Directive


def audit(
    directive: Directive, place: Place, ops: Sequence[omp.OpenMPOp], module: ModuleOp
) -> None:
    if ops and (lost := {mark.op for mark in directive.marks} - {op.name for op in ops}):
        raise CompileError(f"Flang gave no '{min(lost)}' for this directive", place)
