import numpy as np
import pandas as pd
import pytest

import rmt_utils as rmt
from rmt_utils._base.inputs import as_generator, as_labels

FRAME = pd.DataFrame({"a": [1.0, 2, 3], "flag": [True, False, True]})


@pytest.mark.parametrize("missing", [np.nan, np.float32("nan"), None, pd.NA, pd.NaT])
@pytest.mark.parametrize("container", [list, tuple, pd.Series, pd.Categorical])
@pytest.mark.parametrize("labels", [["a", "b"], [1, 2], list(pd.date_range("2020", periods=2))])
def test_a_missing_label_is_never_a_class(labels, container, missing):
    with pytest.raises(ValueError, match=r"y (contains NaN|has missing values)"):
        as_labels(container([*labels, missing]), "y", None)


def test_a_missing_label_already_turned_to_text_is_remarked():
    with pytest.warns(UserWarning, match="y has the class 'nan'"):
        as_labels(np.array(["a", np.nan]), "y", None)


@pytest.mark.parametrize(
    ("column", "remedy"),
    [
        (pd.array([1, pd.NA, 3], dtype="Float64"), "TableEncoder"),
        ([1, np.nan, 3], "drop"),
        (pd.date_range("2020", periods=3), "TableEncoder"),
        (pd.to_timedelta([1, 2, 3], "D"), "TableEncoder"),
        (["x", "y", "z"], "TableEncoder"),
        (pd.Categorical(["x", "y", "z"]), "TableEncoder"),
    ],
)
@pytest.mark.parametrize(
    "call",
    [
        rmt.UnitScaler().fit,
        lambda x: rmt.RandomFeatureRidge().fit(x, [1, 2, 3]),
        lambda x: rmt.kernel("relu", x),
    ],
)
def test_a_column_that_is_not_all_numbers_is_named(call, column, remedy):
    with pytest.raises(ValueError, match=rf"column 'odd'\); .*{remedy}"):
        call(FRAME.assign(odd=column))


def test_a_legacy_generator_is_advanced_and_gives_the_same_numbers_in_any_numpy():
    legacy = np.random.RandomState(0)
    assert as_generator(legacy).random() == pytest.approx(0.5488135039273248)
    assert legacy.rand() == pytest.approx(0.7151893663724195)


@pytest.mark.parametrize("seed", [-1, 0.5, "0"])
def test_a_bad_seed_is_named(seed):
    with pytest.raises(ValueError, match="random_state is"):
        as_generator(seed, "random_state")
