"""What xDSL's standard dialects lack of MLIR 22. Each module has its dialect's name."""
