"""The book's repository, when the build is told where that is."""

import os
from typing import NamedTuple

#: The publishing workflow puts the plain notebooks on this branch, for Binder and Colab.
NOTEBOOK_BRANCH = "built-notebooks"


class Repository(NamedTuple):
    """An address such as ``https://github.com/OWNER/NAME``, and the branch of the source."""

    url: str
    branch: str

    @property
    def requirement(self) -> str:
        """What pip needs to install the package from here, and to leave a running kernel alone."""
        return f"rmt-utils @ git+{self.url}@{self.branch}"

    @property
    def project(self) -> str | None:
        """``OWNER/NAME`` on GitHub, which is where Binder and Colab look."""
        host = "https://github.com/"
        return self.url.removeprefix(host) if self.url.startswith(host) else None


def repository() -> Repository | None:
    """Read ``BOOK_REPOSITORY_URL`` and ``BOOK_REPOSITORY_BRANCH``."""
    url = os.environ.get("BOOK_REPOSITORY_URL", "").rstrip("/").removesuffix(".git")
    return Repository(url, os.environ.get("BOOK_REPOSITORY_BRANCH", "main")) if url else None
