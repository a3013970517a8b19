"""From the `llvm` dialect to machine code: LLVM text, optimisation, device images, linking, JIT."""
