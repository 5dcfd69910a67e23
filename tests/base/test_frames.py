from collections import Counter

import numpy as np
import pandas as pd
import pytest

from rmt_utils._base.inputs import by_label, require_same_columns, require_same_rows

pytestmark = pytest.mark.filterwarnings("error")
FRAME = pd.DataFrame(np.eye(3), columns=["a", "b", "c"])


def test_columns_in_another_order_or_with_other_names_are_refused():
    names = list(FRAME)
    for harmless in FRAME, FRAME.to_numpy(), pd.DataFrame(np.eye(3)):
        require_same_columns(harmless, "x_val", names, "x")
    with pytest.raises(ValueError, match=r"x_val has the column 'c' where x has 'b'.*same order"):
        require_same_columns(FRAME[["a", "c", "b"]], "x_val", names, "x")
    with pytest.raises(ValueError, match="'z' where x has 'b'"):
        require_same_columns(FRAME.rename(columns={"b": "z"}), "x_val", names, "x")


def test_only_the_same_rows_in_another_order_are_refused():
    for harmless in FRAME["a"], [1, 2, 3], FRAME["a"].set_axis([7, 8, 9]):
        require_same_rows(harmless, "y", FRAME)
    with pytest.raises(ValueError, match=r"y\.loc\[x\.index\]"):
        require_same_rows(FRAME["a"], "y", FRAME[::-1])


@pytest.mark.parametrize("labels", [["b", "b", "a"], [1, 1, 0], [True, True, False], [7, 7, 1.0]])
def test_counts_follow_their_labels(labels):
    classes = np.unique(labels)
    for counts in pd.Series(labels).value_counts(), Counter(labels), pd.Series([1, 2]), [1, 2]:
        assert by_label(counts, "counts", classes) == [1, 2]
    with pytest.raises(ValueError, match="counts has no entry for the class"):
        by_label({"x": 1, "y": 2}, "counts", classes)
    with pytest.raises(ValueError, match="index it by the labels"):
        by_label(pd.Series({"y": 1, "x": 2}), "counts", classes)
