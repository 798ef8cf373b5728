"""How time and memory grow with ten and twenty times the edges, and with ten times the snapshots."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np

from ..data.graph import Graph
from ..data.load import load
from ..data.synthetic import heavy_tailed
from ..topology.images import persistence_images
from .data import edge_file
from .timing import REDDIT_SIZE, Timing, clock, peak_gigabytes
from .topology import barcode_of

Job = Callable[[Any], Callable[[], object]]  # from an input to the call that is timed
MakeInput = Callable[[int, int, int], AbstractContextManager[Any]]

# Training starts from a tenth of Reddit-Title's snapshots, so that ten times as many are all of it.
TRAINING_SIZE = 54_000, 57_200, 18
# The factors of the nodes, edges and snapshots. Training on twenty times the edges is left out for its time.
TENFOLD = {"10× the edges and nodes": (10, 10, 1), "10× the snapshots": (1, 10, 10)}
UP_TO_TWENTYFOLD = TENFOLD | {"20× the edges and nodes": (20, 20, 1)}


def _loading(path: Any) -> Callable[[], object]:
    return partial(load, path)


def _barcode(graph: Graph) -> Callable[[], object]:
    return partial(barcode_of, graph)


def _images(graph: Graph) -> Callable[[], object]:
    return partial(persistence_images, barcode_of(graph))


def _training(model: str, graph: Graph) -> Callable[[], object]:
    from ..experiments.run import evaluate  # torch would add to the memory of the other jobs

    return partial(evaluate, model, graph, device="cpu")


@contextmanager
def _graph(*size: int) -> Iterator[Graph]:
    yield heavy_tailed(*size)


@contextmanager
def _slowly_changing(num_nodes: int, num_edges: int, num_snapshots: int) -> Iterator[Graph]:
    """The engine's hardest kind: uniform edges, of which a twentieth change each time, keep many loops alive."""
    rng = np.random.default_rng(0)
    drawn = rng.integers(num_nodes, size=(num_snapshots, num_edges // num_snapshots, 2))
    for t in range(1, num_snapshots):
        stays = rng.random(drawn.shape[1]) > 0.05
        drawn[t, stays] = drawn[t - 1, stays]
    yield Graph.from_pairs(list(drawn))


def _warm(job: Job, data: Any) -> float:
    job(data)()
    return peak_gigabytes()


def _timed(job: Job, data: Any) -> tuple[float, float]:
    """Memory is that of the first call, which later ones may add to."""
    call = job(data)
    first, peak = clock(call, 1), peak_gigabytes()
    return min(first, clock(call, 5, 20)) if first < 10 else first, peak


def _cost(job: Job, make: MakeInput, size: tuple[int, ...]) -> tuple[float, float, float]:
    """In a new process: the seconds, its peak gigabytes, and those that the input and the job add to its code."""
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as process,
        make(100, 500, 4) as tiny,
        make(*size) as data,
    ):
        idle = process.submit(_warm, job, tiny).result()
        seconds, peak = process.submit(_timed, job, data).result()
    return seconds, peak, peak - idle


def growth(
    name: str,
    job: Job,
    make: MakeInput = _graph,
    size: tuple[int, ...] = REDDIT_SIZE,
    steps: Mapping[str, tuple[int, ...]] = UP_TO_TWENTYFOLD,
) -> Iterator[Timing]:
    seconds, _, gigabytes = _cost(job, make, size)
    yield Timing(f"{name}, {size[1]:,} edges in {size[2]} snapshots", seconds, f"adds {gigabytes:.3g} GB")
    for what, factors in steps.items():
        larger, peak, added = _cost(
            job, make, tuple(n * factor for n, factor in zip(size, factors, strict=True))
        )
        peer = f"the first, and {added / gigabytes:.3g}× its memory"
        yield Timing(f"{name}, {what}, in {peak:.2g} GB", larger, peer, seconds)


CASES = {
    "scaling-load": partial(growth, "loading", _loading, edge_file),
    "scaling-barcode": partial(growth, "barcode", _barcode),
    "scaling-loops": partial(
        growth, "barcode, slow change", _barcode, _slowly_changing, (1_700, 100_000, 20)
    ),
    "scaling-images": partial(growth, "images", _images),
    **{
        f"scaling-{model}": partial(
            growth, model, partial(_training, model), size=TRAINING_SIZE, steps=TENFOLD
        )
        for model in ("tmetanet", "tmetanet-plus")
    },
}
