"""The work on cells and blocks: CUDA kernels, and their NumPy twins."""
