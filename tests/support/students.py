"""Simulated students. They read a problem's printed page, and share no code with the grader."""

import re
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations

LINKAGES = ("single", "complete", "average", "weighted", "centroid", "median", "ward")
SQUARED_LINKAGES = ("centroid", "median", "ward")
HALF = Decimal("0.5")
# A distance on each scale, and the inverse for the scales of rows.
SCALES = {
    "distance": lambda distance: distance,
    "half": lambda distance: distance / 2,
    "squared": lambda distance: distance**2,
    "increase": lambda distance: distance**2 / 2,
    "root": lambda distance: distance * HALF.sqrt(),
    "complement": lambda similarity: 1 - similarity,
}
INVERSE_SCALES = {
    "distance": lambda value: value,
    "squared": lambda value: max(value, Decimal(0)).sqrt(),
    "increase": lambda value: max(2 * value, Decimal(0)).sqrt(),
}


class Page:
    """What a student can read of a problem: the printed numbers and the stated precision."""

    def __init__(self, problem):
        table = problem.build_given_table()
        cells = [[Decimal(cell) for cell in row[1:]] for row in table.rows]
        self.labels = table.header[1:]
        self.method = problem.method
        self.height_scale = problem.height_scale
        self.step_count = problem.step_count
        self.is_similarity = table.caption == "Similarities"
        self.decimals = int(re.search(r"Keep (\d+) decimal", problem.task)[1])
        squares = re.search(r"(\d+) in squares", problem.task)
        self.square_decimals = int(squares[1]) if squares else self.decimals
        self.distances = {}
        for i, j in combinations(range(len(self.labels)), 2):
            if table.caption != "Points":
                value = cells[j][i].sqrt() if "Squared" in table.caption else cells[j][i]
            elif "Manhattan" in problem.task:
                value = sum(abs(row[i] - row[j]) for row in cells)
            else:
                value = sum((row[i] - row[j]) ** 2 for row in cells).sqrt()
            self.distances[i, j] = self.distances[j, i] = value

    def name_members(self, cluster):
        return [self.labels[index] for index in cluster]


@dataclass
class WorkedStep:
    """One step on paper. `entry` and `operands` are plain distances before any final rounding."""

    left: tuple
    right: tuple
    entry: Decimal
    height: Decimal
    is_best: bool = True
    row: dict = field(default_factory=dict)  # by cluster, on the student's row scale
    operands: dict = field(default_factory=dict)  # by cluster; None for the merged pair


def to_answer(page, steps, shows_rows=False):
    """Return `steps` as a student types them."""
    return [
        [page.name_members(step.left), page.name_members(step.right), f"{step.height:f}"]
        + [[f"{value:f}" for value in step.row.values()]] * shows_rows
        for step in steps
    ]


def get_coefficients(linkage, i, j, k):
    """Return Lance and Williams's alpha i, alpha j, beta and gamma for these cluster sizes."""
    i, j, k = map(Decimal, (i, j, k))
    return {
        "single": (HALF, HALF, 0, -HALF),
        "complete": (HALF, HALF, 0, HALF),
        "average": (i / (i + j), j / (i + j), 0, 0),
        "weighted": (HALF, HALF, 0, 0),
        "centroid": (i / (i + j), j / (i + j), -i * j / (i + j) ** 2, 0),
        "median": (HALF, HALF, -HALF / 2, 0),
        "ward": ((i + k) / (i + j + k), (j + k) / (i + j + k), -k / (i + j + k), 0),
    }[linkage]


@dataclass
class Student:
    """Works a `page` by hand. With the defaults, every number is exact and there is no error."""

    page: Page
    random: object
    extra_decimals: int = 14  # carried beyond those that the page asks for
    rounding_mode: str = ROUND_HALF_UP
    row_scale: str = ""  # by default "squared" for a linkage that works with squares
    uses_definition: bool = False  # for average and Ward linkage, in place of the update formula
    linkage: str = ""  # another linkage, used throughout
    height_scale: str = ""  # another scale, used throughout
    error: str = ""  # a wrong formula, or for DIANA a wrong way to grow the first splinter group
    slip: tuple = ()  # a step's index, a position in its row, and the amount added to that entry
    overlooks_closest: bool = False  # in the first step

    def __post_init__(self):
        self.linkage = self.linkage or self.page.method
        self.height_scale = self.height_scale or self.page.height_scale
        self.is_squared = self.linkage in SQUARED_LINKAGES and self.error != "plain-distance"
        self.row_scale = self.row_scale or ("squared" if self.is_squared else "distance")

    def round_value(self, value, scale="distance"):
        is_square = scale in ("squared", "increase", "total")
        decimals = self.page.square_decimals if is_square else self.page.decimals
        places = min(decimals + self.extra_decimals, 22 - value.adjusted())
        value = +Decimal(f"{value:.22e}")  # so that the square of √2 is 2
        return value.quantize(Decimal(10) ** -places, self.rounding_mode)

    def choose_lowest(self, costs):
        lowest = min(costs.values())
        return self.random.choice([key for key in costs if costs[key] == lowest])

    def solve_problem(self):
        steps = self.split_clusters() if self.linkage == "diana" else self.merge_clusters()
        return steps[: self.page.step_count]

    def write_entry(self, distance):
        return self.round_value(SCALES[self.row_scale](distance), self.row_scale)

    def compute_sum_of_squares(self, cluster):
        squares = (self.page.distances[pair] ** 2 for pair in combinations(cluster, 2))
        return sum(squares, Decimal(0)) / len(cluster)

    def compute_distance(self, a, b, c, old):
        """Return the distance from the union of `a` and `b` to `c`. `old` holds ac, bc and ab."""
        if self.error == "merged-sum":
            return (2 * self.compute_sum_of_squares(a + b + c)).sqrt()
        if self.uses_definition and self.linkage == "average":
            entries = [self.write_entry(self.page.distances[i, j]) for i in a + b for j in c]
            return sum(entries) / len(entries)
        if self.uses_definition and self.linkage == "ward":
            sums = map(self.compute_sum_of_squares, (a + b + c, a + b, c))
            total, first, second = (self.round_value(value, "increase") for value in sums)
            return INVERSE_SCALES["increase"](total - first - second)
        ac, bc, ab = (value**2 if self.is_squared else value for value in old)
        alpha_i, alpha_j, beta, gamma = get_coefficients(self.linkage, len(a), len(b), len(c))
        beta *= {"omitted-term": 0, "wrong-sign": -1}.get(self.error, 1)
        gamma *= -1 if self.page.is_similarity else 1
        value = alpha_i * ac + alpha_j * bc + beta * ab + gamma * abs(ac - bc)
        return INVERSE_SCALES["squared"](value) if self.is_squared else value

    def merge_clusters(self, script=None, adopts_rows=False):
        """Merge to the end. With `script`, take its pairs and, if `adopts_rows`, its rows."""
        to_distance = INVERSE_SCALES[self.row_scale]
        sign = -1 if self.page.is_similarity != (self.error == "reversed-order") else 1
        clusters = [(index,) for index in range(len(self.page.labels))]
        table = {
            (a, b): self.write_entry(self.page.distances[a + b])
            for a, b in combinations(clusters, 2)
        }
        operands = {}
        steps = []
        total_increase = 0
        for index in range(len(script or clusters[1:])):
            costs = {pair: sign * table[pair] for pair in combinations(clusters, 2)}
            lowest = min(costs.values())
            if self.overlooks_closest and index == 0:
                costs = {pair: cost for pair, cost in costs.items() if cost > lowest}
            a, b = (
                (script[index].left, script[index].right) if script else self.choose_lowest(costs)
            )
            entry = to_distance(table[a, b])
            total_increase += SCALES["increase"](entry)
            is_total = self.height_scale == "total"
            height = total_increase if is_total else SCALES[self.height_scale](entry)
            is_best = costs[a, b] - lowest <= 3 * Decimal(10) ** -self.page.decimals
            step = WorkedStep(a, b, entry, self.round_value(height, self.height_scale), is_best)
            step.operands[None] = operands.get((a, b), ())
            union = tuple(sorted(a + b))
            clusters = [cluster for cluster in clusters if cluster not in (a, b)]
            for position, c in enumerate(clusters):
                old = [
                    to_distance(table[min(x, y), max(x, y)]) for x, y in ((a, c), (b, c), (a, b))
                ]
                step.row[c] = self.write_entry(self.compute_distance(a, b, c, old))
                if self.slip[:2] == (index, position):
                    step.row[c] += self.slip[2]
                key = min(union, c), max(union, c)
                table[key] = script[index].row[c] if adopts_rows else step.row[c]
                operands[key] = step.operands[c] = old[:2]
            clusters = sorted([*clusters, union])
            steps.append(step)
        return steps

    def compute_diameter(self, cluster):
        return max(self.round_value(self.page.distances[p]) for p in combinations(cluster, 2))

    def compute_mean_distance(self, index, group):
        entries = [self.round_value(self.page.distances[index, j]) for j in group if j != index]
        return self.round_value(sum(entries) / len(entries)) if entries else 0

    def split_clusters(self):
        pending = [tuple(range(len(self.page.labels)))]
        steps = []
        while pending:
            cluster = self.choose_lowest({c: -self.compute_diameter(c) for c in pending})
            pending.remove(cluster)
            parts = self.split_cluster(cluster, "" if steps else self.error)
            diameter = self.compute_diameter(cluster)
            steps.append(WorkedStep(*parts, diameter, SCALES[self.height_scale](diameter)))
            pending += [part for part in parts if len(part) > 1]
        return steps

    def split_cluster(self, cluster, error=""):
        rest = list(cluster)
        splinter = []
        extra_move_count = int(error == "moved-too-many")
        while len(rest) > 1:
            if splinter and error == "stopped-early" and self.random.random() < 0.5:
                break
            costs = {
                i: self.compute_mean_distance(i, splinter) - self.compute_mean_distance(i, rest)
                for i in rest
            }
            index = self.choose_lowest(costs)
            if error == "wrong-seed" and not splinter:
                index = self.random.choice([i for i in rest if i != index])
            if splinter and costs[index] >= 0 and (extra_move_count := extra_move_count - 1) < 0:
                break
            rest.remove(index)
            splinter.append(index)
        return tuple(sorted(splinter)), tuple(rest)
