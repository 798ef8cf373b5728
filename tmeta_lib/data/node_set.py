"""All that a model knows of a graph before it is shown any edge."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .graph import Graph, Snapshot

MOST_NODES_DRAWN = 5000  # of each kind, for one set of random pairs


@dataclass(frozen=True, eq=False)
class Nodes:
    sources: NDArray[np.int64]  # the nodes that an edge may start at, in rising order
    targets: NDArray[np.int64]  # and those it may end at: the same, unless there are two kinds of node
    features: NDArray[np.float32]  # (nodes, node features), with no columns where the data has none
    edge_features: int
    directed: bool

    def __len__(self) -> int:
        return len(self.features)

    @staticmethod
    def of(graph: Graph) -> Nodes:
        numbers = np.arange(graph.num_nodes)
        features = graph.node_features
        return Nodes(
            sources=numbers[: graph.first_target or None],
            targets=numbers[graph.first_target :],
            features=np.empty((graph.num_nodes, 0), np.float32) if features is None else features,
            edge_features=graph.edges.features.shape[1],
            directed=graph.directed,
        )

    @property
    def two_kinds(self) -> bool:
        return len(self.sources) < len(self)

    def oriented(self, snapshot: Snapshot) -> Snapshot:
        """The rows as links to predict: an undirected edge counts from each of its ends."""
        if self.directed or self.two_kinds:
            return snapshot
        proper = snapshot.take(snapshot.source != snapshot.target)
        return Snapshot.join([snapshot, Snapshot(proper.target, proper.source, proper.time, proper.features)])

    def random_pairs(self, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Uniform (source, target) pairs of the right kinds, shape (2, count).

        Each node drawn serves in two different pairs, or in more where very many are asked for. Training has to
        embed every one, and that costs far more than scoring a pair.
        """
        drawn = min(count // 2 + 1, MOST_NODES_DRAWN)
        source, target = (kind[rng.integers(len(kind), size=drawn)] for kind in (self.sources, self.targets))
        turn, place = np.divmod(np.arange(count), drawn)
        return np.stack([source[place], target[(place + turn) % drawn]])

    def absent_pairs(self, snapshot: Snapshot, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Uniform pairs that are not rows of the snapshot, shape (2, count); none if it is complete."""
        width = len(self.targets)
        row, column = (
            np.searchsorted(self.sources, snapshot.source),
            np.searchsorted(self.targets, snapshot.target),
        )
        taken = np.unique(row * width + column)
        free = len(self.sources) * width - len(taken)
        row, column = np.divmod(nth_free(taken, rng.integers(free, size=count if free else 0)), width)
        return np.stack([self.sources[row], self.targets[column]])


def nth_free(taken: NDArray, n: NDArray) -> NDArray:
    """The n-th whole numbers, from 0, that are not in the sorted array `taken`: sampling without rejection."""
    return n + np.searchsorted(taken - np.arange(len(taken)), n, side="right")
