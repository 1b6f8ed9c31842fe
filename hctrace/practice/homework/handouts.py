"""The printable pages: their content, and their rendering as HTML and LaTeX."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hctrace.clustering import agglomerate
from hctrace.data.points import Points
from hctrace.formatting.blocks import Block, Equations, Heading, Paragraph, Table, TableGroup
from hctrace.formatting.escaping import escape_latex
from hctrace.formatting.expressions import build_difference, build_equation
from hctrace.formatting.html import render_html, wrap_html_page
from hctrace.formatting.latex import render_latex, wrap_latex_document
from hctrace.formatting.names import format_cluster
from hctrace.formatting.templating import render_template
from hctrace.layout.projection import project_data
from hctrace.practice.homework import answer_sheet
from hctrace.practice.homework.storage import Assignment
from hctrace.practice.problems import Problem
from hctrace.views.definitions import build_center_equation, build_definition_equation
from hctrace.views.tree_diagram import build_tree_diagram

PACKAGE = "hctrace.practice.homework"
MAX_GRID_SIZE = 50
GLOBALS = {"escape": escape_latex, "answer_sheet": answer_sheet}


@dataclass(frozen=True)
class Handout:
    """A document that starts on a new page. Without an assignment, it names no student."""

    title: str
    blocks: Sequence[Block]
    assignment: Assignment | None = None
    axes: Block | None = None  # for the dendrogram; only a worksheet has them, and a form to fill

    @cached_property
    def html(self) -> str:
        return render_template("handouts.html", PACKAGE, render=render_html, page=self, **GLOBALS)

    @cached_property
    def latex(self) -> str:
        return render_template("handouts.tex", PACKAGE, render=render_latex, page=self, **GLOBALS)


def build_worksheet(assignment: Assignment) -> Handout:
    """Build the question, with a table for the steps and axes for the dendrogram."""
    problem = assignment.problem
    axes = build_tree_diagram(problem.trace, blank=True)
    blocks = [Paragraph(problem.task), *problem.build_rule_blocks()]
    return Handout(f"Worksheet: {assignment.title}", blocks, assignment, axes)


def build_key(assignment: Assignment) -> Handout:
    """Build the answer and the worked solution."""
    problem = assignment.problem
    answer = build_step_table(problem, problem.steps, "A correct answer")
    tables = TableGroup([problem.build_given_table(), answer])
    blocks: list[Block] = [Paragraph(problem.task), tables]
    has_branches = problem.height_scale == "half" or assignment.synonym in ("UPGMA", "WPGMA")
    if problem.method in ("centroid", "median"):
        blocks += _build_center_blocks(problem)
    elif has_branches and not problem.is_similarity:
        blocks += _build_branch_blocks(problem)
    blocks += [Heading("Step by step"), *problem.solution().blocks]
    return Handout(f"Key: {assignment.title}", blocks, assignment)


def build_step_table(problem: Problem, steps: Sequence[Any], caption: str) -> Table:
    """Tabulate the `left`, `right` and `height` of `steps` in the columns of the answer sheet."""
    rows = []
    for number, step in enumerate(steps, 1):
        clusters = [format_cluster(side, None) if side else "" for side in (step.left, step.right)]
        height = "" if step.height is None else problem.precision.format_number(step.height)
        rows.append([str(number), *clusters, height])
    return Table(answer_sheet.get_column_names(problem), rows, caption)


def _build_center_blocks(problem: Problem) -> Iterator[Block]:
    """Yield each height as the distance between two centers, and the center of each merge."""
    points = problem.points or _locate_points(problem)
    trace = agglomerate(points, problem.method, height_scale=problem.height_scale)
    if np.allclose(trace.heights, problem.trace.heights, atol=0):  # A table may fit no plane.
        noun = "centroids" if problem.method == "centroid" else "centers"
        yield Heading(f"The {noun}{'' if problem.points else ' of points with these distances'}")
        for step in trace.steps[: problem.step_count]:
            distance = build_definition_equation(
                trace, step.children[0], step.children[1], step.entry
            )
            yield Equations([distance, build_center_equation(trace, step.node)])


def _locate_points(problem: Problem) -> Points:
    """Map the table to the plane, turned so that a generated table gets integer coordinates."""
    xy = project_data(problem.data).xy @ [1, 1j]  # as complex numbers, which a product turns
    xy -= xy[0]
    cosines = np.arange(MAX_GRID_SIZE) / max(abs(xy[1]), 1)
    maps = np.exp(1j * (np.arccos(cosines[cosines <= 1]) - np.angle(xy[1])))[:, None] * xy
    best = min(maps, key=lambda points: abs(points - points.round()).sum()).round(9)
    return Points(np.column_stack([best.real, best.imag]), problem.labels)


def _build_branch_blocks(problem: Problem) -> Iterator[Block]:
    """Yield the length of the branch above each cluster."""
    yield Heading("Branch lengths, with each node at half the distance of its merge")
    levels = problem.trace.node_heights / (1 if problem.height_scale == "half" else 2)
    for step in problem.steps:
        for child in step.children:
            upper, lower = levels[[step.node, child]]
            name = f"branch to {problem.trace.get_name(child)}"
            yield Equations([build_equation(name, build_difference(upper, lower), upper - lower)])


def render_page(handouts: Sequence[Handout]) -> str:
    """Render `handouts` as one HTML page."""
    first = handouts[0]
    student = f", {first.assignment.student}" if first.assignment and len(handouts) == 1 else ""
    body = "".join(handout.html for handout in handouts)
    return wrap_html_page(body, first.title + student, render_template("handouts.css", PACKAGE))


def render_files(stem: str, handouts: Sequence[Handout]) -> Iterator[tuple[str, str]]:
    """Yield the name and the content of an HTML file and of a LaTeX file."""
    yield f"{stem}.html", render_page(handouts)
    yield f"{stem}.tex", wrap_latex_document("".join(handout.latex for handout in handouts))
