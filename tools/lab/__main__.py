"""Bring the working copy up to date, and start JupyterLab at its index."""

import os
import sys
from pathlib import Path

from jupyterlab.labapp import main

from ..working_copy import FOLDER, INDEX, update

built, copy = Path("_build", FOLDER), Path(FOLDER)
if not (built / INDEX).exists():
    raise SystemExit("The notebooks are not built; run `make book` or `jupyter-book build .`")
for yours, ours in update(built, copy).items():
    newer = "Rename it to get the book's newer one" if yours == ours else f"The book's is {ours}"
    print(f"{copy / yours} is kept as you saved it. {newer}.")

# The settings here switch off the authors' MyST extension, so that all readers see the same page.
folders = [str(Path(__file__).parent), os.environ.get("JUPYTER_CONFIG_PATH", "")]
os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, folders))
main([f"--notebook-dir={copy.resolve()}", f"--LabApp.default_url=/lab/tree/{INDEX}", *sys.argv[1:]])
