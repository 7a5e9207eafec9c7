"""Record the rank slider in JupyterLab, for the README: `python -m tools.animate`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from . import lab

OUTPUT_FILE = Path(__file__).resolve().parents[1] / "docs" / "rank-slider.webp"
CODE = 'import mfcourse as mf\nmf.explore.rank(mf.load_image("coffee", color=True), k=1)'
RECORDED_RANKS = {1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 60, 85, 125}


def record_slider_frames() -> list[Image.Image]:
    frames: list[Image.Image] = []
    with (
        tempfile.TemporaryDirectory() as directory,
        lab.start_server(Path(directory)) as server,
        lab.launch_chromium() as browser,
    ):
        page = lab.open_scratch_notebook(browser, server)
        output = lab.run_code(page, CODE).locator(".jp-OutputArea-output")
        for k in range(1, max(RECORDED_RANKS) + 1):
            expect(output).to_contain_text(f"Keeping {k} of")
            if k in RECORDED_RANKS:
                lab.wait_until_idle(output)
                frames.append(Image.open(io.BytesIO(output.screenshot())))
            output.get_by_role("slider").first.press("ArrowRight")
    return frames


if __name__ == "__main__":
    first_frame, *other_frames = record_slider_frames()
    durations_ms = [800, *[350] * (len(other_frames) - 1), 1800]
    first_frame.save(
        OUTPUT_FILE,
        save_all=True,
        append_images=other_frames,
        duration=durations_ms,
        loop=0,
        quality=75,
    )
