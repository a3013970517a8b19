"""Code generation: FIR and the standard dialects become `llvm`, and `omp` ops stay.

`to_llvm.py` drives one forward walk (`converter.py`); the other modules hold its rules by subject.
"""

from xomp.transforms.stage import Stage

PRUNE: tuple[Stage, ...] = (Stage("fir-prune", "xomp.transforms.codegen.prune:PrunePass"),)
TO_LLVM: tuple[Stage, ...] = (Stage("fir-to-llvm", "xomp.transforms.codegen.to_llvm:ToLLVMPass"),)
