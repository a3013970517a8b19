"""The checker is quiet on correct programs, and the model copies what libomptarget copies."""

import json
import re
from pathlib import Path

import pytest

from tests.lowering import lowered_once
from tests.test_programs import assert_runs_natively
from xomp.driver.options import Options

PROGRAMS = Path(__file__).parents[1] / "programs"
MAPPING = ("maps", "members", "mappers", "reports", "beyond-flang")
"""These show that the two sides are separate by reading the older one, which earns a warning."""
WITHOUT_WARNINGS = ("kernels", "host", "fortran", "quiet")

COPY = re.compile(r"Copying data from \w+ to (\w+), .*, Size=(\d+), Name=(.*)")


def each_program(*folders):
    programs = [path for folder in folders for path in sorted((PROGRAMS / folder).glob("*.f90"))]
    return pytest.mark.parametrize("program", programs, ids=lambda p: f"{p.parent.name}/{p.stem}")


def modelled_copies(events):
    """The copies in a trace, and the number of packets of firstprivate data.

    libomptarget sends a kernel's small firstprivate items in one packet, with padding that
    depends on their addresses, so only the number of packets can be compared.
    """
    copies, packets, is_open = [], 0, False
    for event in events:
        details = event.get("args", {})
        if details.get("cause") == "firstprivate" and details["bytes"] <= 1024:
            packets, is_open = packets + (not is_open), True
        elif event.get("cat") == "transfer":
            copies.append(("device" if details["direction"] == "to" else "host", details["bytes"]))
        elif event.get("cat") == "kernel":
            is_open = False
    return copies, packets


def check(xomp, program, folder, *options):
    """Gives the findings. The same IR must run natively too, which also fills the cache."""
    with lowered_once(program, Options(level=0, check=True)):
        assert_runs_natively(xomp, program, "-O0", folder)
        done = xomp("check", "--format", "json", *options, program, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert done.stdout == program.with_suffix(".out").read_text()
    return json.loads(done.stderr.splitlines()[-1])["findings"]


@each_program(*WITHOUT_WARNINGS)
def test_no_finding(xomp, program, tmp_path):
    assert check(xomp, program, tmp_path) == []


@each_program("private")
def test_no_error(xomp, program, tmp_path):
    assert {finding["kind"] for finding in check(xomp, program, tmp_path)} <= {"stale-read"}


@each_program(*MAPPING)
def test_no_error_and_the_transfers_of_libomptarget(xomp, program, tmp_path):
    findings = check(xomp, program, tmp_path, "--trace", "trace.json")
    assert {finding["kind"] for finding in findings} <= {"stale-read"}

    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    modelled, packets = modelled_copies(events)
    native = xomp(
        *("run", "--engine", "native", "-O0", program), env={"LIBOMPTARGET_INFO": 32}, cwd=tmp_path
    )
    assert native.returncode == 0, native.stderr
    real = [(target, int(size)) for target, size, _ in COPY.findall(native.stderr)]
    if re.search("nowait|depend", program.read_text()):
        # Target tasks may run in any order.
        modelled, real = sorted(modelled), sorted(real)
    assert len(real) == len(modelled) + packets
    remaining = iter(real)
    assert all(copy in remaining for copy in modelled), (modelled, real)
