"""The `xomp-fortran` command, which a build system can use in place of `gfortran` or `flang`."""

import sys
from collections.abc import Sequence

from xomp.backend.tools import ToolError
from xomp.cli import carry_out
from xomp.cli.fortran.actions import act
from xomp.cli.fortran.flags import read_request
from xomp.driver.launch import complain


def main(words: Sequence[str] | None = None) -> int:
    try:
        request = read_request(sys.argv[1:] if words is None else words)
    except ToolError as error:
        complain(str(error))
        return 1
    source = str(next(iter(request.inputs), "xomp"))
    return carry_out("xomp-fortran", lambda: act(request), source, request.options.plugins)
