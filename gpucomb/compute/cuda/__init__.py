"""The CUDA backend: CuPy arrays, and launches of the kernels in kernels/."""
