"""The CUDA sources, installed as gpucomb.kernels."""
