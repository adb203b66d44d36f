"""All the work on cells and blocks: CUDA kernels, and NumPy twins that give the same results.

protocols.py    the interface that both backends provide
batch_types.py  the interface of a batch of small games, and its values
types.py        the values that pass between the rules and a backend
draw_types.py   the values that the drawing kernels take
select.py       opening a backend by its name
arrays.py       accepting a caller's array
tiling.py       how a board is cut into words, strips, tiles and bands
flood_plan.py   when a flood follows its queue, and when it labels a region
guess_policy.py the weights and limits by which a batch's solver guesses
splitmix.py     the random numbers of a layout
glyphs.py       the pictures of the symbols and the lettering
records.py      a name that old pickles need
cuda/           the backend for a card
cpu/            the backend for the host
"""
