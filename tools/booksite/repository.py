"""Point the site at its repository, but only when the build is told where that is."""

import os

from sphinx.application import Sphinx
from sphinx.config import Config


def configure(app: Sphinx, config: Config) -> None:
    """Add the repository, Binder and Colab buttons if ``BOOK_REPOSITORY_URL`` is set."""
    url = os.environ.get("BOOK_REPOSITORY_URL", "").rstrip("/")
    options = config.html_theme_options
    options.update(repository_url=url, use_repository_button=bool(url), launch_buttons={})
    if url:
        options["repository_branch"] = os.environ.get("BOOK_REPOSITORY_BRANCH", "main")
        options["launch_buttons"] = {
            "binderhub_url": "https://mybinder.org",
            "colab_url": "https://colab.research.google.com",
            "notebook_interface": "jupyterlab",
        }
