import numpy as np
import pytest

from rmt_utils.ranges import Number, OneOf, OutOfRange, Several, Whole, require
from tools.variations import from_end

DIGITS = Several(Whole(0, 9), 2, 2)
CASES = {
    "a number from 0 to 1": (Number(0, 1), [0, 1e-300, np.float32(1)], [-1e-9, np.nan, True, "1"]),
    "a number from 1e-06 upward": (Number(1e-6), [1e300], [0, np.inf, None, 1j, [1]]),
    "a whole number from 0 upward": (Whole(0), [0, np.int64(3)], [-1, 2.0, False]),
    "an even number from 3 to 9": (Whole(3, 9, step=2), [4, 8], [2, 5, 10]),
    "a multiple of 4 from 8 upward": (Whole(8, step=4), [8, 400], [10]),
    "one of 'relu', 1": (OneOf(["relu", 1]), ["relu", 1], ["ReLU", True, np.ones(2)]),
    "a list of 2 different values, each a whole number from 0 to 9": (
        DIGITS,
        [(9, 0), [3, 8], np.array([1, 7]), range(2)],
        [(7, 7), (1,), (1, 2, 3), "38", 7, (1, 10), np.array(1), [np.ones(2), 1]],
    ),
    "a list of 1 to 12 increasing values, each a number from 0 upward": (
        Several(Number(0), increasing=True),
        [(0,), (0.5, 2)],
        [(), (2, 1), range(13)],
    ),
}


@pytest.mark.parametrize("words", CASES)
def test_a_range_admits_what_its_message_says(words):
    allowed, inside, outside = CASES[words]
    for value in inside:
        require("a", value, allowed)
    for value in outside:
        with pytest.raises(OutOfRange) as refusal:
            require("a", value, allowed)
        assert refusal.value._render_traceback_() == [f"a is {value!r}, but must be {words}."]


@pytest.mark.parametrize(
    ("allowed", "low", "odd", "high"),
    [(Whole(3, 9, step=2), 4, 6, 8), (Number(0, 8), 0, 0.5, 8), (DIGITS, (0, 1), (1, 2), (8, 9))],
)
def test_variations_reach_the_ends_of_a_range(allowed, low, odd, high):
    assert from_end(allowed, high=False) == low
    assert from_end(allowed, high=False, steps=1) == odd
    assert from_end(allowed, high=True) == high
