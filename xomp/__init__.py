"""An OpenMP offload compiler, built as an xDSL plugin."""
