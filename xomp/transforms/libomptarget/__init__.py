"""From the `tgt` dialect to libomptarget's arrays, map-type words and calls."""

from xomp.transforms.stage import Stage

LOWER: tuple[Stage, ...] = (Stage("tgt-to-llvm", f"{__name__}.lower:TgtToLLVMPass"),)
