"""The assignments as an instructor runs and adapts them, without nbgrader or a kernel."""

import ast

import nbformat
import pytest

from tests.support.paths import ROOT

SOURCE_DIRECTORY = ROOT / "notebooks/instructors/assignments/source"
# For each assignment, an edit of its data that changes its trees.
EDITS = {
    "two-linkages": ("[45, 17]", "[45, 9]"),
    "similarities": ("[0.06]", "[0.97]"),
    "upgma": ("[41]", "[5]"),
    "centroid-clustroid-diameter": ("K = 3", "K = 4"),
    "jaccard": ('"E": {"finch", "jay", "swift"}', '"E": {"finch", "jay", "owl", "swift"}'),
}


def run_assignment(name, edit):
    """Run the solutions and tests after `edit`, and return (mark, points) for each part."""
    cells = nbformat.read(SOURCE_DIRECTORY / name / f"{name}.ipynb", as_version=4).cells
    assert edit[0] in cells[1].source
    cells[1].source = cells[1].source.replace(*edit)
    namespace = {"display": print}
    marks = []
    for cell in cells:
        if cell.metadata.nbgrader.grade:
            *statements, mark = map(ast.unparse, ast.parse(cell.source).body)
            exec("\n".join(statements), namespace)
            marks.append((eval(mark, namespace), cell.metadata.nbgrader.points))
        elif cell.cell_type == "code":
            exec(cell.source, namespace)
    return marks


@pytest.mark.parametrize("name", EDITS)
def test_solutions_and_tests_follow_the_data(name):
    marks = run_assignment(name, EDITS[name])
    # nbgrader gives full marks for a repr that is not a plain number, such as np.float64(0.0).
    assert [repr(mark) for mark, _ in marks] == [repr(float(points)) for _, points in marks]
    assert sum(points for _, points in marks) == 10


def test_data_with_a_tie_stops_the_notebook():
    with pytest.raises(AssertionError, match="has a tie"):
        run_assignment("upgma", ("[14, 38]", "[8, 38]"))
