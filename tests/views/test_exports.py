"""Exports, read back by other people's programs."""

import csv
import io
import re
from html import unescape

import mistune
import numpy as np
import pytest
from Bio import Phylo
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

from hctrace import InputError, Points, agglomerate, datasets, divide
from hctrace.formatting.document import Document
from hctrace.views.exports import format_steps_csv
from tests.support import naive
from tests.support.traces import MARKUP_LABELS, run_method


def cluster_markup_labels(method="average"):
    return run_method(Points(np.arange(len(MARKUP_LABELS)) ** 2, MARKUP_LABELS), method)


def test_the_steps_frame_has_names_heights_flags_and_nodes():
    frame = agglomerate(datasets.five_point_table(), "single").to_frame()
    assert frame.loc[3].tolist() == ["{1,2}", "3", 4, 3, False, False, 6, 2]
    flags = agglomerate([(2, 2), (4, 5), (0, 5)], "centroid").to_frame()[["tie", "inversion"]]
    assert flags.to_numpy().tolist() == [[True, False], [False, True]]
    assert divide(datasets.five_point_table()).to_frame()["height"].tolist() == [11, 4, 2, 1]


@pytest.mark.filterwarnings("ignore:The CSV has an apostrophe")
def test_labels_stay_text_in_csv(tmp_path):
    rows = list(csv.DictReader(io.StringIO(format_steps_csv(cluster_markup_labels("single")))))
    assert [row["right"] for row in rows] == [
        re.sub("^=", "'=", label) for label in MARKUP_LABELS[1:]
    ]
    saved = cluster_markup_labels().cut(k=2).save(tmp_path / "clusters.csv")
    assert "\n'=1+1,16.0,0\n" in saved.read_text("utf-8-sig")


@pytest.mark.parametrize("method", ["single", "ward", "median", "diana"])
def test_biopython_reads_the_labels_and_heights_from_newick(method):
    points = Points(np.random.default_rng(3).normal(size=(len(MARKUP_LABELS), 4)), MARKUP_LABELS)
    trace = run_method(points, method)
    tree = Phylo.read(io.StringIO(trace.to_newick()), "newick")
    leaves = {leaf.name: leaf for leaf in tree.get_terminals()}
    assert sorted(leaves) == sorted(MARKUP_LABELS)
    paths = [[tree.distance(leaves[a], leaves[b]) for a in MARKUP_LABELS] for b in MARKUP_LABELS]
    assert np.array(paths) == pytest.approx(2 * squareform(cophenet(trace.to_linkage())))


def test_a_chain_deeper_than_the_recursion_limit_exports():
    trace = agglomerate(np.arange(1200) ** 2, "single")
    text = trace.to_newick()
    assert text.startswith("(" * 1199 + "1:1,2:1):2,3:3):2,")
    assert text.endswith(",1200:2397);")
    assert trace.to_frame()["size"].tolist() == list(range(2, 1201))
    with pytest.raises(InputError, match="up to 300 objects"):
        trace.to_markdown()


def test_markdown_renders_its_tables_and_keeps_labels_as_text():
    html = mistune.create_markdown(escape=False, plugins=["table"])(
        cluster_markup_labels().to_markdown()
    )
    assert html.count("<table>") == html.count("<h2>Step") == len(MARKUP_LABELS) - 1
    header = re.findall(r"<th[ >].*?>(.*?)</th>", html.split("</thead>")[0])
    assert [unescape(cell) for cell in header] == ["", *MARKUP_LABELS]
    assert not re.search("<(b|em|code|a)[ >]", html)


def test_latex_compiles_for_every_method_and_any_label(pdflatex):
    traces = [cluster_markup_labels(method) for method in (*naive.LINKAGES, "diana", "kmeans")]
    traces += [agglomerate(datasets.five_point_table(), "ward", height_scale="squared")]
    traces += [agglomerate(np.array([-1, 2, 7]) * 1e-9, "centroid")]
    blocks = [block for trace in traces for block in trace.solution().blocks]
    log = pdflatex(Document(blocks).to_latex()).with_suffix(".log").read_text("latin-1")
    assert "Missing character" not in log
    assert "Overfull" not in log


def test_a_wide_table_stays_on_the_page(pdflatex):
    trace = agglomerate(datasets.state_crime(), "average")
    log = pdflatex(trace.to_latex("none")).with_suffix(".log").read_text("latin-1")
    assert "Overfull" not in log
