"""Lowering takes most of a test's time, so the engines that run one program share its result."""

import gc
from contextlib import contextmanager
from unittest import mock

from xomp.driver import program


@contextmanager
def lowered_once(source, options):
    """Gives the lowered module, which each forked `xomp` command then takes for its own."""
    gc.disable()
    try:
        module = program.lower_sources([source], options)
    finally:
        gc.enable()
    with mock.patch.object(program, "lower_sources", return_value=module):
        yield module
