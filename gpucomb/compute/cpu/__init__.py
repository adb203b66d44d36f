"""The NumPy twins. Each module matches the file of the same name in kernels/."""
