"""Widgets in real JupyterLab: from an input event to the animation frame that shows its result."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
from playwright.sync_api import Locator

from tests.support.jupyterlab import Lab, open_lab
from tools.benchmark.inputs import generate_values
from tools.benchmark.timing import Report, Timing

EVENT_COUNT = 5
IDLE_MILLISECONDS = 600  # between events
DRAG_SECONDS = 3

LOAD_CODE = "import numpy as np\nX = np.load('points.npy')\n"
TRACE_CODE = "import hctrace\ntrace = hctrace.agglomerate(X, 'average')\n"
INTERACT_CODE = """
import matplotlib.pyplot as plt
from ipywidgets import interact
from scipy.cluster.hierarchy import dendrogram, fcluster, linkage
Z = linkage(X, "average")

@interact(step=(0, len(Z) - 1))
def draw(step=(len(Z) - 1) // 2):
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
    left.scatter(*X.T[:2], c=fcluster(Z, Z[step, 2], "distance"))
    dendrogram(Z, color_threshold=Z[step, 2], no_labels=len(X) > 26, ax=right)
    right.axhline(Z[step, 2])
    plt.show()
"""

# JavaScript functions of an output element. A result is shown when the value changes.
IMAGE_STATE = "output => [...output.querySelectorAll('img')].find(image => image.complete)?.src"
STEP_STATE = "output => output.querySelector('.hctrace-player')?.dataset.step"
TABLE_STATE = "output => output.querySelector('.hctrace-player')?.dataset.detailStep"
READOUT_STATE = "output => output.querySelector('.readout:not(:has(.lines))')?.textContent"
PHASE_STATE = "output => output.querySelector('.hctrace-player')?.dataset.phase"
REVISION_STATE = "output => output.querySelector('.hctrace-player')?.dataset.revision"
FORM_STATE = "output => output.querySelector('.hctrace-form')?.textContent"

WATCH_SCRIPT = """output => {
    const getState = STATE, oldState = getState(output), listeners = new AbortController();
    window.latency = new Promise((resolve, reject) => {
        function startPolling(event) {
            listeners.abort();
            const poll = () => getState(output) && getState(output) !== oldState
                ? resolve((performance.now() - event.timeStamp) / 1000)
                : requestAnimationFrame(poll);
            requestAnimationFrame(poll);
        }
        for (const type of EVENT_TYPES) {
            addEventListener(type, startPolling, {capture: true, signal: listeners.signal});
        }
        setTimeout(reject, 30000, "The output did not change.");
    });
}"""
COUNT_CHANGES_SCRIPT = """output => {
    const getState = STATE;
    window.states = new Set();
    (function poll() { states.add(getState(output)); requestAnimationFrame(poll); })();
}"""


def run_section(report: Report) -> None:
    """Time all seven widgets, each in a new kernel."""
    with open_lab() as lab:
        for row_count in (12, 150, 2000):
            session = Session(lab, report, generate_values(row_count))
            session.run_measurements(
                session.time_interact,
                session.time_player,
                session.time_cut_explorer,
                session.time_compare,
                session.time_own_data,
            )
        session = Session(lab, report, generate_values(12))
        session.run_measurements(session.time_drill, session.time_be_the_algorithm)
        session = Session(lab, report, generate_values(30)[:, :2])
        session.run_measurements(session.time_playground)


class Session:
    """The measurements for one input. Those after `time_interact` have it as their peer."""

    def __init__(self, lab: Lab, report: Report, values: np.ndarray) -> None:
        np.save(lab.directory / "points.npy", values)
        self.lab = lab
        self.report = report
        self.row_count = len(values)
        self.appearance_peers: dict[str, Timing] = {}
        self.event_peers: dict[str, Timing] = {}

    @property
    def output(self) -> Locator:
        """The output of the notebook's only cell."""
        return self.lab.get_output(0)

    def run_measurements(self, *measurements: Callable[[], None]) -> None:
        """Run each measurement, and continue if one fails."""
        for measurement in measurements:
            with self.report.catch_failure(f"{measurement.__name__}, {self.row_count:,} points"):
                measurement()

    def measure_latency(self, state: str, action: Callable[[], object]) -> float:
        """Return the seconds from the first input event of `action` until `state` changes."""
        types = ["pointermove"] if state == READOUT_STATE else ["keydown", "click", "input"]
        self.output.evaluate(
            WATCH_SCRIPT.replace("STATE", state).replace("EVENT_TYPES", str(types))
        )
        action()
        return float(self.lab.page.evaluate("window.latency"))

    def measure_appearance(self, code: str, state: str) -> Timing:
        """Run `code` in a new kernel, and return the time until its output appears."""
        page = self.lab.create_notebook([LOAD_CODE + code]).page
        page.locator(".jp-CodeCell .cm-content").click()
        return Timing(self.measure_latency(state, lambda: page.keyboard.press("Control+Enter")))

    def measure_events(self, state: str, action: Callable[[int], object]) -> Timing:
        """Return the median latency of `action`, which receives the event's index."""
        latencies = []
        for index in range(EVENT_COUNT):
            self.lab.page.wait_for_timeout(IDLE_MILLISECONDS)
            latencies.append(self.measure_latency(state, partial(action, index)))
        return Timing(median(latencies))

    def show_widget(self, name: str, code: str, state: str = STEP_STATE) -> None:
        """Display a widget and report its first appearance."""
        timing = self.measure_appearance(TRACE_CODE + code, state)
        label = f"{name}, first appearance, {self.row_count:,} points"
        self.report.print_timing(label, timing, self.appearance_peers)

    def time_events(self, name: str, state: str, action: Callable[[int], object]) -> None:
        """Report the latency of `action` beside that of `interact`."""
        timing = self.measure_events(state, action)
        self.report.print_timing(f"{name}, {self.row_count:,} points", timing, self.event_peers)

    def click_button(self, name: str) -> None:
        """Click the first button whose name attribute is `name`."""
        self.output.locator(f"button[name={name}]").first.click()

    def set_slider(self, value: int) -> None:
        """Move the viewer's slider to `value`."""
        self.output.locator("input[type=range]").first.fill(str(value))

    def time_interact(self) -> None:
        """Measure the peer: `interact` redrawing a scatter plot and a SciPy dendrogram."""
        self.appearance_peers["`interact`"] = self.measure_appearance(INTERACT_CODE, IMAGE_STATE)
        slider = self.output.get_by_role("slider").first
        timing = self.measure_events(IMAGE_STATE, lambda _: slider.press("ArrowRight"))
        self.event_peers["`interact`"] = timing

    def time_player(self) -> None:
        """Measure a jump, the tables after a jump, a step, a cell's explanation and a flip."""
        self.show_widget("player", "hctrace.play(trace)")
        targets = [(self.row_count - 1) * tenths // 10 for tenths in (9, 2, 7, 3, 5)]
        self.time_events("player, jump", STEP_STATE, lambda i: self.set_slider(targets[i]))
        self.time_events("player, tables", TABLE_STATE, lambda i: self.set_slider(targets[i] - 1))
        self.time_events("player, step", STEP_STATE, lambda _: self.click_button("next"))
        self.set_slider(targets[1])
        cells = self.output.locator(".before td[data-cell]")
        self.time_events("player, cell", READOUT_STATE, lambda i: cells.nth(i + 1).hover())
        root = self.output.locator(".hctrace-player")
        self.lab.page.mouse.move(0, 0)
        root.press("End")
        self.lab.page.wait_for_timeout(IDLE_MILLISECONDS)
        root.press("ArrowDown")
        self.time_events("player, flip", PHASE_STATE, lambda _: root.press("Enter"))

    def time_cut_explorer(self) -> None:
        """Measure a change of k."""
        self.show_widget("cut explorer", "hctrace.widgets.explore_cuts(trace, k=2)")
        self.time_events("cut explorer, cut", STEP_STATE, lambda i: self.set_slider(3 + 2 * i))

    def time_compare(self) -> None:
        """Measure a jump in two traces."""
        code = "hctrace.widgets.compare(trace, hctrace.agglomerate(X, 'ward'))"
        self.show_widget("compare", code)
        self.time_events("compare, jump", STEP_STATE, lambda i: self.set_slider(10 - 2 * i))

    def time_own_data(self) -> None:
        """Measure a change of linkage, which clusters again."""
        self.show_widget("own data", "hctrace.widgets.own_data(hctrace.Points(X))")
        menu = self.output.locator("select[name=linkage]")
        linkages = ["single", "complete", "weighted", "median", "centroid"]
        state = "output => output.querySelector('.hctrace-player[data-step] svg.tree')?.innerHTML"
        self.time_events("own data, new linkage", state, lambda i: menu.select_option(linkages[i]))
        boxes = self.output.get_by_role("checkbox")
        self.time_events("own data, column", state, lambda _: boxes.first.click())

    def time_drill(self) -> None:
        """Measure the generation of a new problem."""
        self.show_widget("drill", "hctrace.widgets.drill('average', n=8)", FORM_STATE)
        self.time_events(
            "drill, new problem", FORM_STATE, lambda _: self.click_button("new_problem")
        )

    def time_be_the_algorithm(self) -> None:
        """Measure the "Show me" button."""
        self.show_widget("be the algorithm", "hctrace.widgets.be_the_algorithm(trace)", FORM_STATE)
        self.time_events(
            "be the algorithm, show", FORM_STATE, lambda _: self.click_button("reveal")
        )

    def time_playground(self) -> None:
        """Count the trees that are shown while a point is dragged in a circle."""
        self.show_widget("playground", "hctrace.widgets.playground(X)")
        point = self.output.locator("circle.selected").first
        mouse = self.lab.page.mouse
        point.scroll_into_view_if_needed()
        box = point.bounding_box()
        assert box is not None
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        mouse.move(x, y)
        mouse.down()
        self.output.evaluate(COUNT_CHANGES_SCRIPT.replace("STATE", REVISION_STATE))
        start = time.perf_counter()
        while (elapsed := time.perf_counter() - start) < DRAG_SECONDS:
            mouse.move(x + 25 * np.sin(4 * elapsed), y + 25 * np.cos(4 * elapsed) - 25)
        rate = (self.lab.page.evaluate("states.size") - 1) / elapsed
        mouse.up()
        self.report.print_row(f"playground, drag, {self.row_count} points", f"{rate:.0f} trees/s")
