"""Starting compiled code straight from memory, so that no ending leaves a file behind."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from types import FrameType

_FORWARDED = (
    signal.SIGINT,
    signal.SIGTERM,
    signal.SIGHUP,
    signal.SIGQUIT,
    signal.SIGUSR1,
    signal.SIGUSR2,
)
_PR_SET_PDEATHSIG = 1


def file_in_memory(name: str, data: bytes) -> Path:
    """A path from which this process, or a child of it, can load or execute `data`."""
    descriptor = os.memfd_create(name)
    with open(descriptor, "wb", closefd=False) as file:
        file.write(data)
    return Path(f"/proc/self/fd/{descriptor}")


def run_executable(executable: bytes, argv: Sequence[str]) -> int:
    """Run a program on our own streams, and give its status as a shell would."""
    prctl = ctypes.CDLL(None).prctl
    program = subprocess.Popen(
        argv,
        executable=file_in_memory("xomp-program", executable),
        # mpirun hands each rank its connection as an open file.
        close_fds=False,
        # If xomp is killed outright, the program must not run on.
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
    )

    def forward(number: int, frame: FrameType | None) -> None:
        program.send_signal(number)

    previous = {number: signal.signal(number, forward) for number in _FORWARDED}
    status = program.wait()
    for number, handler in previous.items():
        signal.signal(number, handler)
    return status if status >= 0 else report_signal("the program", -status)


def report_signal(victim: str, number: int) -> int:
    """Say which signal ended something, and give the exit status for that."""
    if number != signal.SIGPIPE:
        name = {known.value: known.name for known in signal.Signals}.get(number, f"signal {number}")
        print(f"xomp: {victim} was ended by {name} ({signal.strsignal(number)})", file=sys.stderr)
    return 128 + number
