"""The connected components of a graph, in a few passes over whole arrays."""

import numpy as np

from gpucomb.compute.cpu.board import Indices


def components(nodes: int, lower: Indices, higher: Indices) -> tuple[Indices, int]:
    """Number the components of a graph. Return each node's component, and how many there are.

    Edge i joins node lower[i] to node higher[i], which must be the greater.

    Each pass hooks every node onto its lowest neighbour, which makes a forest, and flattens the
    trees by pointer jumping. The trees are the nodes of the next pass, and the edges between them
    are its edges. Only a node with no lower neighbour can be a root, so few are left each time.
    """
    passes = []
    while lower.size:
        parents = np.arange(nodes)
        # The lowest, or else the teeth of a comb would join its spine only one in each pass.
        np.minimum.at(parents, higher, lower)
        is_root = np.ones(nodes, bool)
        is_root[higher] = False
        roots = np.flatnonzero(is_root)
        tree_of_root = np.empty(nodes, np.int64)
        tree_of_root[roots] = np.arange(roots.size)
        trees = tree_of_root.take(_jump_to_roots(parents))
        passes.append(trees)
        nodes = roots.size

        first = trees.take(lower)
        second = trees.take(higher)
        between_trees = np.flatnonzero(first != second)
        first = first.take(between_trees)
        second = second.take(between_trees)
        lower = np.minimum(first, second)
        higher = np.maximum(first, second)

    labels = np.arange(nodes)
    for trees in reversed(passes):
        labels = labels.take(trees)
    return labels, nodes


def _jump_to_roots(parents: Indices) -> Indices:
    """Replace each parent by its own parent, which halves every path, until all are roots."""
    while True:
        # Comparing costs nearly as much as a jump, so it is done only after every second one.
        grandparents = parents.take(parents)
        parents = grandparents.take(grandparents)
        if np.array_equal(parents, grandparents):
            return parents
