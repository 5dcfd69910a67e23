import shutil

import pytest

from tools.chapters import ROOT
from tools.mutations import MUTATIONS


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_mutation_still_finds_its_formula(tmp_path, name):
    original = ROOT / "rmt_utils" / MUTATIONS[name].file
    copy = shutil.copy(original, tmp_path / original.name)
    MUTATIONS[name].apply(copy)
    assert copy.read_bytes() != original.read_bytes()
