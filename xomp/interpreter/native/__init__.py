"""The border with native code: shared libraries, the C calling convention, and libc."""
