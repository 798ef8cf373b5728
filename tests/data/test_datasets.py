import gzip
import hashlib
import http.server
import socket
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

import tmeta_lib as tm
from tmeta_lib.data.datasets import DATASETS
from tmeta_lib.data.download import Published, fetch

CONTENT = b"hello\n"
MD5 = "md5:b1946ac92492d2347c6235b4d2611184"
BLOB = "git:ce013625030ba8dba906f756967f9e9ca394464a"  # as `git hash-object` gives it


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TMETA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TMETA_DATA", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def publish(tmp_path, cache):
    """Put a file on a local server."""
    (site := tmp_path / "site").mkdir()
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def put(name, content, checksum=None):
            (site / name).write_bytes(content)
            checksum = checksum or f"md5:{hashlib.md5(content).hexdigest()}"
            return Published(f"http://127.0.0.1:{server.server_port}/{name}", checksum)

        yield put
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "edges", "nodes", "weeks", "kept"),
    [("alpha", 24_186, 3_783, 274, 226), ("otc", 35_592, 5_881, 279, 262), ("uci", 59_835, 1_899, 29, 28)],
)
def test_the_papers_counts(data_dir, name, edges, nodes, weeks, kept):
    whole = tm.load(name, min_edges=1)
    assert (whole.num_edges, whole.num_nodes, len(whole), len(tm.load(name))) == (edges, nodes, weeks, kept)
    if name != "uci":
        assert (whole.edges.features.min(), whole.edges.features.max()) == (-10, 10)


@pytest.mark.parametrize(("name", "edges"), [("mathoverflow", 506_550), ("email-eu", 332_334)])
def test_the_larger_data_sets(data_dir, name, edges):
    assert tm.load(name, min_edges=1).num_edges == edges


def test_uci_needs_no_file_and_is_the_published_one_to_the_minute(data_dir, cache):
    published = pd.read_csv(data_dir / "CollegeMsg.txt.gz", sep=" ", names=["source", "target", "time"])
    published["time"] -= published["time"] % 60
    assert tm.load("uci").checksum == tm.load(published, every="%Y%W", min_edges=10).checksum
    assert not cache.exists()


def test_planted_loads_by_name():
    assert tm.load("planted").name == "planted"


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(ValueError, match="Did you mean 'alpha'"):
        tm.load("alhpa")


@pytest.mark.parametrize(
    ("name", "sample", "edges", "nodes"),
    [
        ("reddit-body", "soc-redditHyperlinks-body-small.tsv.gz", 2000, 1508),
        ("reddit-title", "reddit-title-test.tsv", 9, 16),
    ],
)
def test_reddit_on_its_samples(data_dir, publish, monkeypatch, name, sample, edges, nodes):
    content = (data_dir / sample).read_bytes()
    file = publish("links.tsv", gzip.decompress(content) if sample.endswith(".gz") else content)
    embeddings = publish("embeddings.csv", b"xboxone,1,2\nnull,3,8\n")
    monkeypatch.setitem(DATASETS, name, DATASETS[name]._replace(file=file, embeddings=embeddings))
    graph = tm.load(name, min_edges=1)
    assert (graph.num_edges, graph.num_nodes, graph.feature_names) == (edges, nodes, ("sentiment",))
    assert set(graph.edges.features[:, 0]) <= {-1, 1}
    assert graph.periods[0] == pd.Timestamp("2013-12-30")
    known = graph.labels == "xboxone"
    assert graph.node_features[known].tolist() == [[1, 2]]
    assert (graph.node_features[~known] == [2, 5]).all()


def test_yocoin_on_a_file_of_its_form(data_dir, publish, monkeypatch):
    file = publish("tokens.txt", gzip.decompress((data_dir / "networkadex.txt.gz").read_bytes()))
    monkeypatch.setitem(DATASETS, "yocoin", DATASETS["yocoin"]._replace(file=file))
    graph = tm.load("yocoin", min_edges=1)
    assert (graph.num_edges, graph.num_nodes) == (80_337, 39_188)
    assert len(graph) == len(np.unique(graph.edges.time // 86_400))


@pytest.mark.parametrize("checksum", [MD5, BLOB])
def test_a_file_is_downloaded_once_with_a_progress_bar(publish, capsys, checksum):
    file = publish("a.txt.gz", gzip.compress(CONTENT), checksum)
    path = fetch(file)
    assert "100%" in capsys.readouterr().err
    publish("a.txt.gz", b"changed since")
    assert fetch(file) == path
    assert gzip.decompress(path.read_bytes()) == CONTENT


@pytest.mark.parametrize(
    "content", [b"<html>Sign in</html>", gzip.compress(CONTENT)[:-6]], ids=["a page", "cut short"]
)
def test_a_bad_download_is_not_kept(publish, cache, content):
    with pytest.raises(ValueError, match="not kept"):
        fetch(publish("a.txt.gz", content, MD5))
    assert not list(cache.iterdir())


def test_a_local_copy_comes_first_and_is_checked(publish, tmp_path, monkeypatch):
    monkeypatch.setenv("TMETA_DATA", str(tmp_path))
    file = publish("a.txt.gz", gzip.compress(CONTENT), MD5)
    (tmp_path / "a.txt").write_bytes(CONTENT)
    assert fetch(file) == tmp_path / "a.txt"
    (tmp_path / "a.txt").write_bytes(b"edited")
    with pytest.raises(ValueError, match="checksum"):
        fetch(file)
    assert (tmp_path / "a.txt").read_bytes() == b"edited"


def test_offline_the_error_says_what_to_fetch_and_where_to_put_it(cache):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # ours, and not listening
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/a.txt.gz"
        with pytest.raises(FileNotFoundError) as error:
            fetch(Published(url, MD5))
    assert all(part in str(error.value) for part in (url, str(cache), "TMETA_DATA"))
