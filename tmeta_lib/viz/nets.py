"""How landmarks are chosen, and how they make a complex."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from ..data.graph import Graph
from ..data.wording import count
from ..topology.barcode import Barcode, dowker_zigzag
from ..topology.landmarks import landmarks, overlaps
from .dates import Calendar, curve
from .drawing import LANDMARK, blank_axes, dots, segments
from .network import EDGES_PER_NODE, MOST_NODES, NAMED, busiest, network_panel, simplices
from .panel import Panel, Spec, axis, grid, scatter, slides
from .places import FEW_NODES, places
from .theme import BLUE, COLOURS, GREY, ORANGE, PALE, SKY, VERMILION, escape, translucent

MOST_STEPS = 20
MOST_CELLS = 20  # rows and columns of a relation
ROLES: dict[str, Spec] = {
    "not covered": {"color": "white", "line": {"color": GREY, "width": 1}},
    "covered": {"color": SKY},
    "in the new ball": {"color": ORANGE},
    "landmark": LANDMARK,
    "new landmark": LANDMARK | {"color": VERMILION, "size": 19},
}


class _Net:
    """The greedy choice in one snapshot."""

    def __init__(self, graph: Graph, t: int, eps: int, window: int | None) -> None:
        self.t, self.eps, self.num_nodes = range(len(graph))[t], eps, graph.num_nodes
        visits = landmarks(graph[: self.t + 1], eps, window)
        self.visits = visits[visits.snapshot == self.t]
        self.chosen = self.visits[self.visits.landmark]
        self.nodes, self.landmarks = self.visits.number.to_numpy(), self.chosen.number.to_numpy()
        rows = graph.snapshot(t)
        ends = np.column_stack([rows.source, rows.target])[rows.source != rows.target]
        self.edges = np.unique(np.sort(ends), axis=0)
        self.covered_at = self.first_within_reach(self.landmarks)

    def first_within_reach(self, centres: NDArray) -> NDArray:
        """For each node, the position of the first of `centres` within ε hops, or inf."""
        first = np.full(self.num_nodes, np.inf)
        first[centres] = np.arange(len(centres))
        for _ in range(min(self.eps, len(self.nodes))):
            np.minimum.at(first, self.edges.ravel(), first[self.edges[:, ::-1].ravel()])
        return first


def greedy(graph: Graph, t: int = 0, eps: int = 1, window: int | None = None) -> go.Figure:
    """The greedy choice of snapshot t's landmarks, one at a time under a slider, each with its ball."""
    net, points = _Net(graph, t, eps, window), places(graph)
    degree = np.bincount(net.edges.ravel(), minlength=graph.num_nodes)
    shown = np.union1d(busiest(net.nodes, degree, MOST_NODES), net.landmarks[:MOST_STEPS])
    edges = net.edges[np.isin(net.edges, shown).all(axis=1)]
    edges = edges[np.argsort(~np.isin(edges, net.landmarks[:MOST_STEPS]).any(axis=1), kind="stable")]
    edges, few = edges[: EDGES_PER_NODE * MOST_NODES], len(shown) <= NAMED
    size, last, steps = 14 if few else 8, len(net.landmarks) - 1, {}
    for k in sorted({-1, *range(min(last, MOST_STEPS)), last}):
        newest = net.landmarks[max(k, 0) : k + 1]
        in_ball = np.isfinite(net.first_within_reach(newest))
        role = (net.covered_at <= k) + 1 * in_ball
        role[net.landmarks[: k + 1]], role[newest] = 3, 4
        data = [
            dots(points, shown[role[shown] == r], graph.labels, name, {"size": size} | marker, few)
            for r, (name, marker) in enumerate(ROLES.items())
        ]
        ball = edges[np.isin(edges, newest).any(axis=1) if eps == 1 else in_ball[edges].all(axis=1)]
        shapes = [
            segments(points, edges, translucent(GREY, 0.8 if few else 0.3), 1 if few else 0.6),
            segments(points, ball, ORANGE, 2 if eps == 1 else 1),
        ]
        title = "No landmark yet"
        if k >= 0:
            visit = next(net.chosen.iloc[k : k + 1].itertuples())
            title = f"Landmark {k + 1:,}: node {visit.node}{', a seed' * visit.seed}"
            title += f", with a ball of {visit.ball:,}"
        note = f"{int((net.covered_at <= k).sum()):,} of {count(len(net.nodes), 'node')} covered."
        layout = blank_axes(points, len(points) <= FEW_NODES) | {"shapes": shapes}
        steps[str(k + 1)] = [Panel(title, note, data, layout)]
    note = ""
    if len(edges) < len(net.edges):
        note = f"Drawn: {len(shown):,} of {len(net.nodes):,} nodes"
        note += f" and {len(edges):,} of {len(net.edges):,} edges."
    note += f" After step {MOST_STEPS} the slider jumps to the end." * (last > MOST_STEPS)
    title = f"The greedy {eps}-net of {Calendar(graph.periods).moment(net.t)}"
    return slides(
        list(steps.values()), list(steps), 1, title, note, 260 if few else 440, min(1, len(steps) - 1)
    )


def coverage(
    graph: Graph, t: int = 0, eps: Sequence[int] = (1, 2, 3, 4), window: int | None = None
) -> go.Figure:
    """The share of snapshot t's nodes that the first so many landmarks cover."""
    data = []
    for radius in np.atleast_1d(eps).tolist():
        net = _Net(graph, t, radius, window)
        share = np.bincount(net.covered_at[net.nodes].astype(int)).cumsum() / max(len(net.nodes), 1)
        style = {"mode": "lines+markers", "marker": {"size": 3}, "name": f"ε = {radius}", "showlegend": True}
        data.append(scatter(np.arange(len(share)) + 1, share, **style))
    layout = {
        "xaxis": axis("landmarks chosen", type="log", dtick=1),
        "yaxis": axis("nodes covered", tickformat=".0%", range=[0, 1.03]),
    }
    return Panel(f"Coverage of {Calendar(graph.periods).moment(net.t)}", "", data, layout).figure(320)


def seeding(graph: Graph, eps: int = 1) -> go.Figure:
    """The share of each snapshot's landmarks that were landmarks in the one before, by the seeds used."""
    calendar, data = Calendar(graph.periods), []
    for colour, name, window in zip(
        COLOURS, ("all earlier", "last snapshot", "none"), (None, 2, 1), strict=False
    ):
        stayed = overlaps(landmarks(graph, eps, window))
        data.append(curve(calendar, stayed.reindex(range(len(graph))), name, colour))
    layout = {
        "xaxis": calendar.axis(),
        "yaxis": axis("overlap with the last net", tickformat=".0%", rangemode="tozero"),
        "legend": {"title": {"text": "seeds"}},
    }
    return Panel(f"Landmarks that stay, at ε = {eps}", "", data, layout).figure(320)


def relation(graph: Graph, t: float = 0, barcode: Barcode | None = None) -> go.Figure:
    """From the graph, to the table of who sees whom, to the Dowker complex."""
    barcode = dowker_zigzag(graph) if barcode is None else barcode
    complex, points = barcode.complex(t), places(graph)
    rows, columns = (
        np.sort(busiest(nodes, np.bincount(ends, minlength=graph.num_nodes), MOST_CELLS))
        for nodes, ends in zip((complex.landmarks, complex.witnesses), complex.pairs.T, strict=True)
    )
    pairs = complex.pairs[np.isin(complex.pairs[:, 0], rows) & np.isin(complex.pairs[:, 1], columns)]
    sees = np.zeros((len(rows), len(columns)), np.uint8)
    sees[rows.searchsorted(pairs[:, 0]), columns.searchsorted(pairs[:, 1])] = 1
    cells = {"type": "heatmap", "z": sees, "zmin": 0, "zmax": 1, "xgap": 3, "ygap": 3, "showscale": False}
    cells |= {"colorscale": [[0, translucent(PALE, 0.3)], [1, BLUE]], "hoverinfo": "skip"}
    table = {
        "xaxis": _labelled("witness", graph.labels[columns]),
        "yaxis": _labelled("landmark", graph.labels[rows]) | {"autorange": "reversed"},
    }
    corners = [dots(points, rows, graph.labels, "landmark", LANDMARK | {"size": 12}, True)]
    shape = blank_axes(points, len(points) <= FEW_NODES) | {"shapes": [simplices(pairs, points, True)]}
    panels = [
        network_panel(complex, points, "1. graph", MOST_NODES, shaded=False),
        Panel("2. relation", f"Blue: at most {count(barcode.delta, 'hop')} apart.", [cells], table),
        Panel("3. complex", "Each column spans a simplex.", corners, shape),
    ]
    note = f"Steps 2 and 3 show {len(pairs):,} of {len(complex.pairs):,} pairs." * (
        len(pairs) < len(complex.pairs)
    )
    return grid(panels, 3, f"The Dowker complex of {Calendar(graph.periods).moment(t)}", note, 260)


def _labelled(title: str, labels: pd.Index) -> dict:
    return axis(title, tickvals=list(range(len(labels))), ticktext=list(map(escape, labels)), showgrid=False)
