"""The results of grading, and their views: feedback pages and the summary."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median

from hctrace.formatting.blocks import Block, Heading, Paragraph, Table, TableGroup
from hctrace.formatting.document import Displayable, Document
from hctrace.formatting.numbers import format_count
from hctrace.practice.grading.report import KINDS, Report
from hctrace.practice.homework.handouts import Handout, build_step_table
from hctrace.practice.homework.storage import Assignment
from hctrace.views.tree_diagram import build_tree_diagram

STATUS_MESSAGES = {
    "missing": "No answer sheet was found.",
    "blank": "The answer sheet has no answers.",
    "unreadable": "The answer sheet could not be read.",
    "held": "Held for the instructor to review.",
    "duplicate": "There are several answer sheets, and they differ.",
    "overridden": "The instructor set the mark to {}%.",
}
MAX_SUMMARY_NOTE_COUNT = 3  # for one student; marks.csv has them all
SETTLING = 'To settle one, fill in "override" in marks.csv, and grade again with --overrides.'


@dataclass(frozen=True)
class Result:
    """One student's result.

    Parameters
    ----------
    assignment : Assignment
        The student and the problem.
    status : {"marked", "overridden", "held", "missing", "blank", "unreadable", "duplicate"}
        Only the first two have a mark. For "held", `report.percent` is the provisional mark.
    files : sequence of str
        The student's files, relative to the directory of answer sheets.
    notes : sequence of str
        How the files were read, and why a sheet is held.
    report : Report, optional
        The credits and the mistakes.
    override : int, optional
        The instructor's mark.
    comment : str
        The instructor's comment to the student.

    Examples
    --------
    >>> problem = hctrace.practice.Problem("single", hctrace.Points([0, 1, 4]))
    >>> report = problem.check([(1, 2, 1), ("1+2", 3, None)])
    >>> student = hctrace.practice.homework.class_list.Student("Student 1")
    >>> result = Result(Assignment(student, "BCDF-GHJK", problem), "marked", report=report)
    >>> result.mark, result.kinds
    (50, ['missing'])
    """

    assignment: Assignment
    status: str
    files: Sequence[str] = ()
    notes: Sequence[str] = ()
    report: Report | None = None
    override: int | None = None
    comment: str = ""

    @property
    def mark(self) -> int | None:
        """The score as an integer percentage, which needs no decimal mark; None if unmarked."""
        report = self.report if self.status == "marked" else None
        return self.override if report is None else report.percent

    @property
    def trusted_report(self) -> Report | None:
        """The report, unless it may rest on a misreading and `override` does not confirm it."""
        report = self.report
        is_doubtful = report is None or (report.review_reasons and self.override != report.percent)
        return None if is_doubtful else report

    @property
    def kinds(self) -> list[str]:
        """The distinct kinds of mistake in `trusted_report`, in order of occurrence."""
        mistakes = () if (report := self.trusted_report) is None else report.mistakes
        return list(dict.fromkeys(mistake.kind for mistake in mistakes))


@dataclass(frozen=True, repr=False)
class Results(Displayable):
    """The results of a class, as `grade` returns them. They display as the summary.

    Parameters
    ----------
    students : sequence of Result
        One per student, in the order of the class list.
    strays : sequence of (str, str)
        Each file that was credited to no student, with the reason.
    gradebook_notes : sequence of str
        How the gradebook was filled in.

    Examples
    --------
    >>> Results([], [("photo.png", "This is not a .csv, .xlsx or .ods file.")]).strays[0][0]
    'photo.png'
    """

    students: Sequence[Result]
    strays: Sequence[tuple[str, str]]
    gradebook_notes: Sequence[str] = ()

    def to_document(self) -> Document:
        """Build the summary: the marks, the commonest mistakes and what needs review."""
        marked = [result for result in self.students if result.mark is not None]
        marks = [result.mark or 0 for result in marked]
        text = f"Marked {len(marks):,} of {format_count(len(self.students), 'student')}."
        if marks:
            text += f" Mean {mean(marks):.0f}%, median {median(marks):.0f}%;"
            text += f" {marks.count(100):,} with full marks."
        blocks: list[Block] = [Paragraph(text)]
        kind_counts = Counter(kind for result in self.students for kind in result.kinds)
        if rows := [[KINDS[kind], f"{count:,}"] for kind, count in kind_counts.most_common()]:
            blocks += [Heading("Commonest mistakes"), Table(["mistake", "students"], rows)]
        unmarked = [_describe_result(r) for r in self.students if r.mark is None and r.files]
        noted = [r for r in marked if r.notes or r.status == "overridden"]
        missing = [str(r.assignment.student) for r in self.students if r.status == "missing"]
        sections = {
            "Not marked: to review": unmarked and [*unmarked, SETTLING],
            "Files credited to no student": [f"{file}: {reason}" for file, reason in self.strays],
            "Marked, with notes": list(map(_describe_result, noted)),
            "No sheet found": missing and ["; ".join(missing)],
            "Gradebook": self.gradebook_notes,
        }
        for title, lines in sections.items():
            blocks += [Heading(title), *map(Paragraph, lines)] if lines else []
        return Document(blocks)


def _describe_result(result: Result) -> str:
    sentences = [STATUS_MESSAGES.get(result.status, "").format(result.override)]
    if result.report is not None and result.status != "marked":
        sentences.append(f"Provisional mark: {result.report.percent}%.")
    sentences += result.notes[:MAX_SUMMARY_NOTE_COUNT]
    sentences += [f"See {', '.join(result.files)}."] if result.files else []
    return f"{result.assignment.student}: {' '.join(sentences).strip()}"


def build_feedback(result: Result) -> Handout:
    """Build a student's feedback. An unmarked student may still submit, so gets no answer."""
    problem = result.assignment.problem
    status = STATUS_MESSAGES.get(result.status, "").format(result.override)
    blocks: list[Block] = [Heading(status)] if status else []
    notes = result.notes if result.status == "marked" else ()  # Review reasons may reveal answers.
    blocks += map(Paragraph, filter(None, [result.comment, *notes]))
    if result.mark is not None and result.report is not None:
        tables = [build_step_table(problem, problem.steps, "A correct answer")]
        if (report := result.trusted_report) is not None:
            blocks += [Paragraph("By the rule alone:")] if report.percent != result.mark else []
            blocks += report.to_document().blocks
            tables.insert(0, build_step_table(problem, report.steps, "Your answer, as it was read"))
        blocks += [Heading("The steps"), TableGroup([*tables, problem.build_given_table()])]
        blocks += [Heading("The dendrogram"), build_tree_diagram(problem.trace, problem.k or 1)]
    return Handout(f"Feedback: {result.assignment.title}", blocks, result.assignment)
