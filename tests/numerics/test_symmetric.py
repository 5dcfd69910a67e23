from unittest.mock import patch

import numpy as np
import pytest

from rmt_utils._numerics import symmetric


@pytest.mark.parametrize(("n", "driver"), [(32_766, "evd"), (32_767, "evr")])
def test_the_eigensolver_changes_before_lapacks_workspace_overflows(n, driver):
    with patch.object(symmetric, "eigh") as eigh:
        symmetric.eigenpairs(np.broadcast_to(0.0, (n, n)))
    assert eigh.call_args.kwargs["driver"] == driver
