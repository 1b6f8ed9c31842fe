"""Record the README's animation from a saved player: python -m tools.readme_animation"""

import io

from PIL import Image

import hctrace
from tests.support.jupyterlab import open_browser
from tests.support.paths import ROOT

FRAME_MILLISECONDS = 100
HOLD_MILLISECONDS = 1600


def record_player() -> list[tuple[Image.Image, int]]:
    """Play every step, and return the frames and their durations."""
    player = hctrace.play(hctrace.agglomerate(hctrace.datasets.five_points(), "single"))
    frames = []
    with open_browser() as browser:
        page = browser.new_page(viewport={"width": 840, "height": 548})
        page.set_content(player.to_html())
        page.locator("[data-phase=done]").wait_for()
        page.clock.install(time=0)
        page.clock.pause_at(100)

        def capture_frame(duration: int) -> None:
            page.clock.run_for(FRAME_MILLISECONDS)
            frames.append((Image.open(io.BytesIO(page.screenshot())).convert("RGB"), duration))

        capture_frame(HOLD_MILLISECONDS)
        for _ in player.trace.steps:
            page.get_by_role("button", name="Next").click()
            capture_frame(FRAME_MILLISECONDS)
            while not page.locator("[data-phase=done]").count():
                capture_frame(FRAME_MILLISECONDS)
            capture_frame(HOLD_MILLISECONDS)
    return frames


if __name__ == "__main__":
    images, durations = zip(*record_player(), strict=True)
    # One palette for all frames lets the encoder store only the pixels that change.
    sample = Image.new("RGB", (images[0].width, images[0].height * len(images)))
    for index, image in enumerate(images):
        sample.paste(image, (0, index * image.height))
    palette = sample.quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(
        ROOT / "docs/player.gif", save_all=True, append_images=rest, duration=durations, loop=0
    )
