"""All the work on cells and blocks: CUDA kernels, and NumPy twins that give the same results.

protocols.py is the interface that both provide, and select.py opens one of them by name.
"""
