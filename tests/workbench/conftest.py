"""Tests that use the `worker` fixture run in another process.

Code that is loaded through the Python API brings LLVM's runtimes into its process for good, with
their threads. Other tests fork this one.
"""

import inspect
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest


@pytest.fixture(scope="module")
def worker():
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        yield pool


def pytest_pyfunc_call(pyfuncitem):
    test, fixtures = pyfuncitem.obj, pyfuncitem.funcargs
    if "worker" not in fixtures:
        return None
    arguments = {name: fixtures[name] for name in inspect.signature(test).parameters}
    fixtures["worker"].submit(test, **arguments).result()
    return True
