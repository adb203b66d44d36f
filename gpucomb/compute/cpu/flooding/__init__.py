"""Ways to give a NumPy flood large arrays to work on, which a card does not need.

tile_stack.py  many tiles as one flat array
rectangles.py  reading and dilating a rectangle of a plane
box.py         one box of a region, and the seams where boxes meet
runs.py        a box's connected components, found through its runs of cells
union_find.py  the connected components of a graph
scanline.py    a short cut that floods most of a sparse board
"""
