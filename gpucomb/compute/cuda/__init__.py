"""The CUDA backend: CuPy arrays, and launches of the kernels in kernels/.

backend.py     one card's backend
discovery.py   finding a card, or saying why none works
device.py      making a card current, and translating its errors
source.py      joining the kernels' sources
signatures.py  reading each kernel's parameters from its source
parameters.py  checking a value against a parameter
launcher.py    launching a kernel, and preparing frequent launches
board.py       a board's launches
worklist.py    a queue of tiles
labelling.py   the launches that label a region
deduction.py   the solver's launches
batch.py       the launches for many small games
batch_exact.py the launches of their exact solver
draw.py        the drawing launches
verify.py      the checking launches
"""
