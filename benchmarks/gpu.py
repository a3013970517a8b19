"""Compares triad, dot and jacobi on an NVIDIA GPU with the same kernels in CUDA C.

Needs a GPU and `nvcc`. Each program times itself, without its transfers or its first launch.
The goal is 90% of the speed of CUDA C, and the exit status says whether all three meet it.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from xomp.backend.cuda import installed_arch

SOURCES = Path(__file__).with_suffix("")
KERNELS = ("triad", "dot", "jacobi")
SIZES = ("-DLENGTH=134217728", "-DSIDE=8192", "-DREPETITIONS=200")
GOAL = 0.9


def output_of(*command: str | Path) -> str:
    try:
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"gpu.py: {error}")


def build(folder: Path, arch: str) -> None:
    output_of("nvcc", "-O3", f"-arch={arch}", *SIZES, SOURCES / "peers.cu", "-o", folder / "peers")
    for name in KERNELS:
        options = ("-O3", "--device", "cuda", "--arch", arch, *SIZES)
        output_of("xomp", "build", *options, SOURCES / f"{name}.F90", "-o", folder / name)


def measure(*command: str | Path) -> dict[str, float]:
    """The program's `checksum` and `seconds`."""
    lines = output_of(*command).splitlines()
    return {key: float(value) for key, value in map(str.split, lines)}


def compare(folder: Path, name: str, runs: int) -> float:
    pairs = [(measure(folder / name), measure(folder / "peers", name)) for _ in range(runs)]
    for ours, theirs in pairs:
        if not math.isclose(ours["checksum"], theirs["checksum"], rel_tol=1e-6):
            sys.exit(f"gpu.py: {name} gave {ours['checksum']}, and CUDA C {theirs['checksum']}")
    own, peer = (min(run["seconds"] for run in side) for side in zip(*pairs, strict=True))
    print(f"{name:8} xomp {own:8.4f} s   CUDA C {peer:8.4f} s   speed {peer / own:5.0%}")
    return peer / own


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", help="by default, that of the first GPU")
    parser.add_argument("--runs", type=int, default=3, help="the fastest of these counts")
    options = parser.parse_args()
    arch = options.arch or installed_arch()
    if arch is None:
        sys.exit("gpu.py: this machine has no NVIDIA GPU, or no driver (libcuda.so)")
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), arch)
        speeds = [compare(Path(folder), name, options.runs) for name in KERNELS]
    return int(min(speeds) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
