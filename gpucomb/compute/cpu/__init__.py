"""The NumPy twins of the kernels. Each module matches the file of the same name in kernels/.

A twin has its kernel's name and gives its results, and protocols.py documents both. The kernel is
usually the easier to read: a twin is tuned to give NumPy few calls on large arrays.
"""
