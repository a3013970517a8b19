"""What the commands do beyond building and running: `explain`, `compare`, and `xdsl-opt`."""
