"""A simulated NVIDIA GPU, which runs the very IR that would go to `ptxas`."""

from xomp.interpreter.gpu.image import GpuImage

__all__ = ["GpuImage"]
