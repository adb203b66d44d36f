"""The CPU backend: the NumPy twins of the kernels.

Most modules match the file of the same name in kernels/. A twin has its kernel's name and gives its
results, and protocols.py documents both. The kernel is usually the easier to read: a twin is tuned
to give NumPy few calls on large arrays.

backend.py          gathering the twins into the classes of protocols.py
board.py            the bit planes
counts.py           neighbours and their counts
worklist.py         the touched tiles, and the flood's queue
placement.py        laying mines from a seed
pack.py             converting between the mine plane and a mask
no_guess.py         removing the mines that stall deduction
click.py            a whole move within one tile
tile_bits.py        one tile as a Python integer
reveal.py           staging a reveal or a chord
mark.py             staging marks
flood.py            flooding through a queue of tiles
labelling.py        flooding a whole region by its components
flooding/           the arrays that flood.py and labelling.py work on
history.py          snapshots for undo
finish.py           committing and releasing a move
symbols.py          what each cell shows
bin_counts.py       counting cells in square bins
sectors.py          which sectors are cleared
openings.py         the sizes of openings, and 3BV
solver_tiles.py     the solver's overlapping tiles, and their queue
clue_rules.py       the two rules of deduction
deduce.py           applying those rules
deduce_io.py        starting a deduction, and reading its results
batch.py            the arrays of many small games
batch_placement.py  laying their mines
batch_step.py       playing them
batch_read.py       reading them out, and writing them back
batch_masks.py      giving them mines, and revealing by a mask
batch_three_bv.py   their 3BV
glyph_grid.py       the grid and the ripples that all drawing shares
blocks.py           drawing from near, as cubes
sprites.py          drawing from further off, as quads
overview.py         drawing from afar, as texels
checksum.py         hashing a plane
verify.py           what the checks share
verify_memory.py    testing memory with patterns
verify_layout.py    checking a layout
verify_moves.py     checking a flood, and the solver's work
verify_products.py  making and checking a burn-in's matrices
verify_blocks.py    checking the cubes
"""
