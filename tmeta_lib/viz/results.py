"""Figures of scores: over time, between models, and under changed settings."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from ..data.graph import Graph
from .dates import Calendar, curve
from .panel import Panel, Spec, axis, grid, scatter
from .theme import BLUE, COLOURS, GREY, INK, ORANGE, PALE, escape


def _level(value: float, along: str) -> Spec:
    """A dotted line across the panel at this x or y."""
    across = "y" if along == "x" else "x"
    ends = {f"{along}0": value, f"{along}1": value, f"{across}0": 0, f"{across}1": 1}
    refs = {f"{along}ref": along, f"{across}ref": f"{across} domain"}
    return {"type": "line", "line": {"color": GREY, "width": 1, "dash": "dot"}} | ends | refs


def _facets(
    table: pd.DataFrame, keys: Sequence[str] = ("protocol", "dataset")
) -> list[tuple[str, pd.DataFrame]]:
    present = [key for key in keys if key in table]
    if not present:
        return [("", table)]
    return [(", ".join(map(str, names[::-1])), rows) for names, rows in table.groupby(present)]


def _columns(table: pd.DataFrame) -> int:
    count = table.dataset.nunique() if "dataset" in table else 1
    return 2 if count == 1 else min(count, 3)


def _over_time(
    calendar: Calendar, scores: pd.DataFrame, metric: str, span: int = 1
) -> tuple[list[Spec], Spec]:
    """A curve for each model, of its mean over seeds and over the last `span` snapshots, and their axes."""
    means = 100 * scores.groupby(["model", "snapshot"], sort=False)[metric].mean()
    data = []
    for k, model in enumerate(scores.model.unique()):
        values = means[model].rolling(span, 1).mean().reindex(range(len(calendar.names)))
        data.append(curve(calendar, values, escape(model), COLOURS[k % len(COLOURS)]))
    return data, {"xaxis": calendar.axis(ticks=4), "yaxis": axis(f"{metric} × 100", rangemode="tozero")}


def references(graph: Graph, scores: pd.DataFrame) -> go.Figure:
    """Each model's MRR over time, on all pairs and on new ones. `scores` is what `tm.evaluate` gives."""
    calendar = Calendar(graph.periods)
    panels = [
        Panel(title, "", *_over_time(calendar, scores, metric))
        for metric, title in (("mrr_all", "All links"), ("mrr_new", "Links never seen before"))
    ]
    return grid(panels, 2, f"Mean reciprocal rank on {graph.name}")


def scores(graph: Graph, scores: pd.DataFrame, metric: str = "mrr") -> go.Figure:
    """Each model's metric over time, from `tm.evaluate`: the mean over seeds, and over the last few snapshots."""
    span = max(1, scores.snapshot.nunique() // 15)
    data, layout = _over_time(Calendar(graph.periods), scores, metric, span)
    note = f"Each point is the mean of the last {span} snapshots." if span > 1 else ""
    return Panel(f"{metric} over time on {graph.name}", note, data, layout).figure(340)


def rates(graph: Graph, scores: pd.DataFrame, marks: Sequence[int] = ()) -> go.Figure:
    """The adaptor's r, at the snapshot whose image set it. `marks` are snapshots to point out."""
    calendar, runs = Calendar(graph.periods), scores.dropna(subset="rate")
    data = []
    for k, ((model, seed), rows) in enumerate(runs.groupby(["model", "seed"], sort=False)):
        rate = rows.set_index(rows.snapshot - 1).rate.reindex(range(len(graph)))
        data.append(curve(calendar, rate, f"{escape(model)}, seed {seed}", COLOURS[k % len(COLOURS)]))
    layout = {"xaxis": calendar.axis(), "yaxis": axis("r", range=[0, 2])}
    layout["shapes"] = [_level(1, "y"), *(_level(t, "x") for t in marks)]  # type: ignore[assignment]
    note = "At r = 1 the step is the base model's." if data else "None of these models has an adaptor."
    return Panel("How long a step did the adaptor take?", note, data, layout).figure(280)


def differences(
    comparison: pd.DataFrame, title: str = "Paired differences", metric: str = "mrr"
) -> go.Figure:
    """The table of `tm.compare`: each difference with its 95 % interval."""
    by, table = comparison.index.names[-1], comparison.reset_index()
    panels: list[Panel] = []
    for name, rows in _facets(table):
        bars = {
            "array": rows.high - rows.difference,
            "arrayminus": rows.difference - rows.low,
            "color": GREY,
            "thickness": 1.2,
        }
        marker = {"size": 8, "color": [ORANGE if p < 0.05 else BLUE for p in rows.p_holm]}
        point = scatter(rows.difference, rows[by].map(escape), mode="markers", marker=marker, error_x=bars)
        layout = {
            "xaxis": axis(f"difference in {metric} × 100"),
            "yaxis": axis("", autorange="reversed", type="category"),
        }
        layout["yaxis"]["showticklabels"] = len(panels) % _columns(table) == 0
        panels.append(Panel(name, "", [point | {"name": name}], layout | {"shapes": [_level(0, "x")]}))
    note = "Lines are 95 % intervals over seeds. Orange points have p < 0.05 after Holm's correction."
    return grid(panels, _columns(table), title, note, height=100 + 22 * table[by].nunique())


def leaderboard(runs: pd.DataFrame, published: pd.DataFrame, metric: str = "mrr") -> go.Figure:
    """Each model's mean and deviation over seeds, with the paper's figure where it gives one."""
    models = runs.model.unique()
    panels: list[Panel] = []
    paper = published[(published.metric == metric) & (published.table != 2)]
    for name, rows in _facets(runs):
        ours = 100 * rows.groupby("model")[metric].agg(["mean", "std"]).reindex(models)
        theirs = paper.merge(rows[["dataset", "protocol", "model"]].drop_duplicates())
        bars = {
            "type": "bar",
            "orientation": "h",
            "x": ours["mean"],
            "y": ours.index.map(escape),
            "name": "measured",
        }
        bars |= {"marker": {"color": BLUE}, "error_x": {"array": ours["std"], "color": INK, "thickness": 1}}
        marker = {"color": ORANGE, "symbol": "diamond", "size": 9, "line": {"color": INK, "width": 0.5}}
        dots = scatter(theirs["mean"], theirs.model, mode="markers", marker=marker, name="paper")
        labelled = len(panels) % _columns(runs) == 0
        layout = {
            "xaxis": axis(f"{metric} × 100"),
            "yaxis": axis("", autorange="reversed", showticklabels=labelled),
        }
        panels.append(Panel(name, "", [trace | {"showlegend": True} for trace in (bars, dots)], layout))
    return grid(panels, _columns(runs), f"{metric}: measured and published", height=80 + 19 * len(models))


def response(runs: pd.DataFrame, x: str, lines: Sequence[str], title: str, metric: str = "mrr") -> go.Figure:
    """The metric against column `x`, a line for each combination of the columns `lines`, with deviations over seeds."""
    panels = []
    for name, rows in _facets(runs):
        data = []
        for k, (names, line) in enumerate(rows.groupby(list(lines), sort=False)):
            points = 100 * line.groupby(x, sort=False)[metric].agg(["mean", "std"])
            style = {"mode": "lines+markers", "line": {"color": COLOURS[k % len(COLOURS)], "width": 1.5}}
            spread = {"array": points["std"], "color": PALE, "thickness": 1, "width": 2}
            label = escape(", ".join(map(str, names)))
            data.append(
                scatter(points.index, points["mean"], name=label, showlegend=True, error_y=spread, **style)
            )
        panels.append(
            Panel(name, "", data, {"xaxis": axis(x, type="category"), "yaxis": axis(f"{metric} × 100")})
        )
    return grid(
        panels, _columns(runs), title, "Means over seeds. Grey lines span one deviation each way.", 240
    )


def robustness(runs: pd.DataFrame, metric: str = "mrr") -> go.Figure:
    """The `robustness` study. Each attack's line starts from the run without noise."""
    clean = runs[runs.attack == "none"]
    attacks = [attack for attack in runs.attack.unique() if attack != "none"]
    rows = pd.concat([*(clean.assign(attack=attack) for attack in attacks), runs[runs.attack != "none"]])
    rows["rows flipped"] = rows.noise.astype(float).map("{:.0%}".format)
    return response(
        rows, "rows flipped", ["attack", "variant"], f"{metric} on the true edges, under noise", metric
    )
