"""The passes. `pipeline.py` lists them in the order that `omp-lower` runs them."""
