"""Translates a function of the `llvm` dialect into Python source.

An SSA value becomes a local variable and an op becomes a line or two, so CPython's own
interpreter does the dispatching. `values` says how each type is held; `function` lays out
the control flow; `arithmetic`, `accesses`, `calls` and `intrinsics` are tables of ops.
"""
