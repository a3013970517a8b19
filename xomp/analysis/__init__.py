"""Facts about a program. No analysis changes the IR."""
