"""A chapter's slider, live in a real JupyterLab."""

import json
import os
import shutil
import subprocess
import time

import pytest
from playwright.sync_api import expect

from tools.chapters import ROOT


@pytest.fixture
def lab(tmp_path):
    shutil.copy(ROOT / "book/random-networks/kernel.ipynb", tmp_path)
    folders = ["JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    settings = tmp_path / folders[1] / "@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    # Keep cells that are off screen in the page, where the test can find them.
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    command = [
        *("jupyter", "lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        *("--expose-app-in-browser", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = os.environ | {name: str(tmp_path / name) for name in folders}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            for _ in range(600):
                if list(tmp_path.glob("*/jpserver-*-open.html")):
                    break
                time.sleep(0.1)
            (record,) = tmp_path.glob("*/jpserver-*.json")
            yield json.loads(record.read_text())
        finally:
            server.terminate()


def test_a_live_slider_redraws_its_figure(lab, visit):
    page = visit(f"{lab['url']}lab/tree/kernel.ipynb?token={lab['token']}")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    picture = page.locator("img.widget-image")
    picture.scroll_into_view_if_needed()
    before = picture.screenshot()
    source = picture.get_attribute("src")
    page.locator(".widget-slider .noUi-handle").press("ArrowRight")
    expect(picture).not_to_have_attribute("src", source, timeout=60_000)
    assert picture.screenshot() != before
