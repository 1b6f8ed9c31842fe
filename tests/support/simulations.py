"""Seeded simulations of marking. `python -m tests.support.simulations COUNT` prints their counts.

Each takes a number of problems, and returns how often each outcome occurred.
"""

import re
import sys
from collections import Counter
from dataclasses import replace
from decimal import ROUND_HALF_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from itertools import product
from random import Random

from hctrace import DistanceTable, Points, SimilarityTable
from hctrace.practice import Problem, make_problem
from tests.support.students import LINKAGES, SCALES, SQUARED_LINKAGES, Page, Student, to_answer

METHODS = (*LINKAGES, "diana")
FORMULA_ERRORS = ("plain-distance", "omitted-term", "wrong-sign")
SPLIT_ERRORS = {
    "stopped-early": "too soon",
    "moved-too-many": "should stay",
    "wrong-seed": "wrong seed",
}
SCALE_PHRASES = {
    "That is the distance between": "distance",
    "That is half of": "half",
    "That is the squared distance": "squared",
    "That is the increase": "increase",
    "That is the square root of the increase": "root",
    "That is the running total": "total",
    "That is 1 minus": "complement",
}


def draw_height_scale(random, method):
    if method in SQUARED_LINKAGES:
        return random.choice(["distance", "squared", *["increase"] * (method == "ward")])
    return "distance" if method == "diana" else random.choice(["distance", "half"])


def draw_generated_problem(random, method, n=None, ties=False):
    kind = random.choice(["table", "points"])
    n = n or random.randint(4, 8)
    problem = make_problem(method, n, random.randrange(10**9), kind=kind, ties=ties)
    return replace(problem, height_scale=draw_height_scale(random, method))


def draw_own_problem(random, method):
    """Draw 4 to 12 objects with coordinates of size 0.001 to 1,000,000, and 2 to 16 digits."""
    n = random.randint(4, 12)
    size = 10.0 ** random.randint(-3, 6)
    digits = random.choice([2, 3, 4, 7, 16])
    width = random.randint(1, 3)
    values = [
        [float(f"{random.random() * size:.{digits}g}") for _ in range(width)] for _ in range(n)
    ]
    labels = list("ABCDEFGHIJKL"[:n])
    points = Points(values, labels)
    scale = draw_height_scale(random, method)
    kind = random.choice(["points", "table", "manhattan", "similarities"])
    if kind == "table":
        table = DistanceTable(Problem("single", points).table.values, labels)
        return Problem(method, table, height_scale=scale)
    if kind == "manhattan" and method not in SQUARED_LINKAGES:
        return Problem(method, points, metric="manhattan", height_scale=scale)
    if kind == "similarities" and method in LINKAGES[:4]:
        rows = [[round(random.uniform(-0.3, 0.99), digits) for _ in range(i)] for i in range(1, n)]
        return Problem(method, SimilarityTable(rows, labels))
    return Problem(method, points, height_scale=scale)


def draw_problems(random, count):
    """Yield each problem with its source and its page, taking the methods in turn."""
    for index in range(count):
        method = METHODS[index // 2 % len(METHODS)]
        if index % 2:
            source, problem = "own", draw_own_problem(random, method)
        else:
            ties = random.random() < 0.25
            source, problem = "generated", draw_generated_problem(random, method, ties=ties)
        yield source, problem, Page(problem)


def draw_student(random, page, **mistakes):
    """Return a student who follows the printed instructions, apart from `mistakes`."""
    linkage = mistakes.get("linkage", page.method)
    is_ward = linkage == "ward" and "error" not in mistakes
    # The page says not to round a distance that is then squared.
    squares_distances = page.height_scale in ("squared", "increase") and linkage in LINKAGES[:4]
    return Student(
        page,
        random,
        extra_decimals=14 if squares_distances else random.choice([0, 0, 1, 2, 14]),
        rounding_mode=random.choice([ROUND_HALF_UP, ROUND_HALF_EVEN]),
        row_scale=random.choice(["squared", "increase"]) if is_ward else "",
        uses_definition=not mistakes and random.random() < 0.4,
        **mistakes,
    )


def is_accepted(value, exact, decimals):
    """Apply the printed test of a right number, in decimal arithmetic."""
    places = [decimals - 1, *range(2 - exact.adjusted(), decimals)]
    modes = ROUND_HALF_UP, ROUND_HALF_DOWN
    exact = Decimal(f"{exact:.16e}")
    roundings = [exact.quantize(Decimal(10) ** -p, mode) for p, mode in product(places, modes)]
    return abs(value - exact) <= 3 * Decimal(10) ** -decimals or value in roundings


def simulate_right_students(count, seed=1):
    random = Random(seed)
    outcomes = Counter()
    for source, problem, page in draw_problems(random, count):
        for _ in range(4):
            steps = draw_student(random, page).solve_problem()
            report = problem.check(to_answer(page, steps, shows_rows=random.random() < 0.5))
            outcome = "correct" if report.correct else f"{report.percent}%, with a remark"
            outcomes[source, outcome] += 1
    return outcomes


def simulate_near_misses(count, seed=2):
    """Move one height or entry by 4 to 30 units of the last place that is asked for."""
    random = Random(seed)
    outcomes = Counter()
    for source, problem, page in draw_problems(random, count):
        for units in (4, 7, 15, 30):
            student = Student(page, random)
            steps = student.solve_problem()
            step = random.choice(steps)
            other = random.choice([None, None, *step.row][:3])
            is_square = other is not None and student.row_scale == "squared"
            decimals = page.square_decimals if is_square else page.decimals
            exact = step.height if other is None else step.row[other]
            value = round(
                exact + random.choice([-1, 1]) * units * Decimal(10) ** -decimals, decimals
            )
            if other is None:
                step.height = value
            else:
                step.row[other] = value
            report = problem.check(to_answer(page, steps, shows_rows=other is not None))
            is_missed = report.correct if other else report.score == 1
            if is_accepted(value, exact, decimals):
                outcomes[source, "a rounding that the rule allows"] += 1
            else:
                outcomes[source, "called correct" if is_missed else "not correct"] += 1
    return outcomes


def simulate_repeated_mistakes(count, seed=3):
    """Make each mistake on generated problems of six objects, and count the marks."""
    random = Random(seed)
    outcomes = Counter()
    for index in range(count):
        method = METHODS[index % len(METHODS)]
        problem = draw_generated_problem(random, method, n=6)
        page = Page(problem)
        scale = "distance" if page.height_scale != "distance" else "squared"
        answers = {
            "another scale": to_answer(
                page, Student(page, random, height_scale=scale).solve_problem()
            )
        }
        for name, position in (("first height off by 0.3", 0), ("last height off by 0.3", -1)):
            steps = Student(page, random).solve_problem()
            steps[position].height = round(steps[position].height + Decimal("0.3"), 2)
            answers[name] = to_answer(page, steps)
        if method != "diana":
            linkage = random.choice([name for name in LINKAGES if name != method])
            steps = draw_student(random, page, linkage=linkage).solve_problem()
            answers["another linkage"] = to_answer(page, steps)
            answers["another linkage, with rows"] = to_answer(page, steps, shows_rows=True)
            steps = draw_student(random, page, overlooks_closest=True).solve_problem()
            answers["the closest pair overlooked"] = to_answer(page, steps)
            slip = random.randrange(3), random.randrange(2), random.choice([-2, -1, 1, 2])
            steps = draw_student(random, page, slip=slip).solve_problem()
            answers["a slip shown in its row"] = to_answer(page, steps, shows_rows=True)
        for name, answer in answers.items():
            outcomes[name, problem.check(answer).percent] += 1
    return outcomes


def draw_wrong_steps(random, page):
    """Return the steps of a student who makes one mistake, of a random kind and size."""
    amount = random.choice([-1, 1]) * random.choice([5, 10, 20, 50, 100, 200])
    amount *= Decimal(10) ** -page.decimals
    options = [{}, {"height_scale": "squared"}]
    if page.method == "diana":
        options += [{"error": error} for error in SPLIT_ERRORS]
    else:
        linkages = LINKAGES[:4] if page.is_similarity else LINKAGES
        options += [{"linkage": random.choice(linkages)}, {"overlooks_closest": True}]
        options += [{"slip": (random.randrange(2), 0, amount)}] * 2
        options += [{"height_scale": "complement" if page.is_similarity else "half"}]
        options += [{"error": "reversed-order"}] * page.is_similarity
        options += [{"error": random.choice(FORMULA_ERRORS)}] * (page.method in SQUARED_LINKAGES)
    if page.method == "ward":
        options += [{"error": "merged-sum"}, {"height_scale": random.choice(["root", "total"])}]
    mistakes = random.choice(options)
    steps = draw_student(random, page, **mistakes).solve_problem()
    if not mistakes:
        random.choice(steps).height += amount
    return steps


def verify_split_cause(random, page, step, mistake):
    """Return whether each cause that `mistake` names gives the parts or the height of `step`."""
    student = Student(page, random)
    cluster = tuple(sorted(step.left + step.right))
    if errors := [error for error, phrase in SPLIT_ERRORS.items() if phrase in mistake.cause]:
        # A student who carries fewer places breaks the near ties in other ways.
        students = [replace(student, extra_decimals=extra) for extra in (-1, 0, 14)]
        return all(
            any(step.left in s.split_cluster(cluster, error) for s in students * 100)
            for error in errors
        )
    between = [page.distances[i, j] for i in step.left for j in step.right]
    diameters = [student.compute_diameter(c) for c in (step.left, step.right) if len(c) > 1]
    values = {
        "squared distance": student.compute_diameter(cluster) ** 2,
        "half of the diameter": student.compute_diameter(cluster) / 2,
        "smallest distance": min(between),
        "mean distance between": sum(between) / len(between),
        "seed's mean": max(student.compute_mean_distance(i, cluster) for i in cluster),
        "one of the parts": max(diameters, default=Decimal(0)),
    }
    (value,) = (value for phrase, value in values.items() if phrase in mistake.cause)
    return is_accepted(step.height, value, page.decimals)


def iterate_cause_values(random, page, steps, mistake):
    """Yield each number in the step of `mistake`, with a value that its cause gives for it."""
    options = {}
    if named := re.match(r"That is what (\w+) linkage gives", mistake.cause):
        options["linkage"] = named[1].lower()
    elif mistake.kind in (*FORMULA_ERRORS, "merged-sum", "reversed-order"):
        options["error"] = mistake.kind
    scales = [scale for phrase, scale in SCALE_PHRASES.items() if mistake.cause.startswith(phrase)]
    scales = scales or [page.height_scale, *["increase"] * (mistake.kind == "merged-sum")]
    row_scales = ["squared", "increase"] if page.method in SQUARED_LINKAGES else []
    step = steps[mistake.step - 1]
    for scale, row_scale, adopts in product(scales, ["distance", *row_scales], (False, True)):
        student = Student(page, random, height_scale=scale, row_scale=row_scale, **options)
        replayed = student.merge_clusters(steps, adopts)[mistake.step - 1]
        if "closest pair" in mistake.message:
            yield from [(step.height, step.height)] * replayed.is_best
        elif mistake.kind == "stale-or-miscopied":
            select = min if "smaller" in mistake.cause else max
            for other, old in replayed.operands.items():
                written, unit = (step.row[other], row_scale) if other else (step.height, scale)
                yield from [(written, SCALES[unit](select(old)))] if old else ()
        else:
            yield step.height, replayed.height
            yield from zip(step.row.values(), replayed.row.values(), strict=True)


def verify_merge_cause(random, page, steps, mistake):
    claimed = re.search(r"(?:is not|at height) (\S+)\. ", mistake.message)
    return any(
        is_accepted(written, value, page.decimals)
        for written, value in iterate_cause_values(random, page, steps, mistake)
        if not claimed or is_accepted(Decimal(claimed[1]), written, page.decimals)
    )


def simulate_causes(count, seed=4):
    """Recompute each cause that is named in the feedback on wrong answers."""
    random = Random(seed)
    outcomes = Counter()
    for source, problem, page in draw_problems(random, count):
        for _ in range(4):
            steps = draw_wrong_steps(random, page)
            report = problem.check(to_answer(page, steps, shows_rows=random.random() < 0.5))
            for mistake in report.mistakes:
                if not mistake.cause:
                    outcomes[source, "no cause named"] += 1
                    continue
                if page.method == "diana":
                    is_valid = verify_split_cause(random, page, steps[mistake.step - 1], mistake)
                else:
                    is_valid = verify_merge_cause(random, page, steps, mistake)
                outcomes[source, "gives the number" if is_valid else "does not give it"] += 1
    return outcomes


if __name__ == "__main__":
    simulations = simulate_right_students, simulate_near_misses, simulate_repeated_mistakes
    for simulate in (*simulations, simulate_causes):
        print(simulate.__name__)
        for outcome, outcome_count in sorted(simulate(int(sys.argv[1])).items()):
            print(f"{outcome_count:8,}", *outcome, sep="  ")
