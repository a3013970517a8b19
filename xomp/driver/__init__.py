"""From files to a program: options, toolchain, cache, objects and linking.

Importing a module here costs little unless it says that it needs xDSL, so that a cached run, or a
link, is quick.
"""
