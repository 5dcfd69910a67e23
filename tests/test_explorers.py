import base64
import io

import ipywidgets
import numpy as np
import pytest
from PIL import Image

from rmt_utils import explorers
from rmt_utils.explorers import Slider, explore


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        "IPython.display.display", lambda data, metadata, raw: outputs.append((data, metadata))
    )
    return outputs


def fill(ax, red, blue):
    ax.set(facecolor=(red, 0, blue), xlim=(0, 1), ylim=(0, 1))


def centre_colour(content):
    image = Image.open(io.BytesIO(content)).convert("RGB")
    return tuple(np.round(np.array(image.getpixel((image.width // 2, image.height // 2))) / 255, 1))


SLIDERS = {"red": Slider("r", [0, 1], start=0.9), "blue": Slider("b", [0, 0.4, 1])}


def test_frames_are_stored_in_row_major_order(shown):
    explore(fill, SLIDERS, alt="A colour.", caption="Colours.")
    data, metadata = shown[0]
    frames = [centre_colour(base64.b64decode(f)) for f in metadata["rmt_explorer"]["frames"]]
    assert frames == [(red, 0, blue) for red in (0, 1) for blue in (0, 0.4, 1)]
    assert centre_colour(base64.b64decode(data["image/png"])) == (1, 0, 0.4)
    assert data["text/plain"] == "A colour."


def test_the_live_widget_draws_again(shown, monkeypatch):
    boxes, box = [], ipywidgets.VBox
    monkeypatch.setattr(ipywidgets, "VBox", lambda items: boxes.append(box(items)) or boxes[0])
    explore(fill, SLIDERS, alt="A colour.", caption="Colours.")
    picture, red, _ = boxes[0].children
    red.index = 0
    assert centre_colour(picture.value) == (0, 0, 0.4)


def test_moving_axes_are_refused(shown):
    with pytest.raises(ValueError, match="set xlim and ylim"):
        explore(lambda ax, top: ax.plot([0, top]), {"top": Slider("t", [1, 9])}, alt="", caption="")


def test_a_reader_gets_every_frame_in_the_page_and_no_widget(shown, monkeypatch):
    monkeypatch.setattr(explorers.MODE, "enabled", True)
    explore(fill, SLIDERS, alt="A <b>colour</b>.", caption="Colours.")
    data, _ = shown[0]
    assert set(data) == {"text/html", "image/png", "text/plain"}
    assert data["text/html"].count("data:image/webp") == 6
    assert "<b>" not in data["text/html"]
