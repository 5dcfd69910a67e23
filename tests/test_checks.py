import json

import numpy as np
import pytest

from rmt_utils import checks


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(checks, "display", lambda bundle, **_: outputs.append(bundle))
    return outputs


def state(measured, relation="=", theory=1.0, tolerance=0.25):
    numbers = {"theory": theory, "measured": measured, "tolerance": tolerance}
    checks.check("a-claim", "It holds.", **numbers, because="a reason", relation=relation)


@pytest.mark.parametrize(
    ("relation", "true", "false"),
    [
        ("=", [0.75, 1, 1.25], [0.7, 1.3]),
        ("!=", [0.7, 1.3], [0.75, 1, 1.25]),
        (">", [1.3], [0, 1.25]),
        ("<", [0.7], [0.75, 2]),
    ],
)
def test_one_bad_entry_fails_a_claim(shown, relation, true, false):
    state(true, relation)
    for value in false:
        with pytest.raises(AssertionError, match=f"a-claim fails(?s:.*)measured {value} "):
            state([*true, value], relation)
    assert len(shown) == 1


@pytest.mark.parametrize("relation", ["=", "!=", ">", "<"])
@pytest.mark.parametrize("numbers", [{"measured": np.nan}, {"measured": []}, {"tolerance": np.inf}])
def test_a_vacuous_claim_is_refused(relation, numbers):
    with pytest.raises(ValueError, match=next(iter(numbers))):
        state(**{"measured": 1, **numbers}, relation=relation)


def test_the_entry_nearest_to_failing_is_shown(shown):
    state([1.5, 1.09], tolerance=[1, 0.1])
    record = json.loads(shown[0]["application/x.rmt-check"])
    assert (record["measured"], record["tolerance"], record["entries"]) == ("1.09", "0.1", 2)
    assert "theory 1, measured 1.09" in shown[0]["text/plain"]


def test_rounding_noise_does_not_reach_the_output(shown):
    state([1e-16, 2], theory=[0, 2], tolerance=1e-10)
    state([-3e-17, 2 + 4e-16], theory=[0, 2], tolerance=1e-10)
    assert shown[0] == shown[1]


def test_quote_takes_only_formatted_numbers(shown):
    checks.quote(gap="0.12")
    assert shown == [{"application/papermill.record/text/plain": "0.12", "text/plain": "gap: 0.12"}]
    with pytest.raises(ValueError, match="gap is not a string"):
        checks.quote(gap=0.12)


def test_the_error_of_a_fitted_exponent_is_its_spread(rng):
    sizes = np.array([10, 40, 100, 900])
    noisy = sizes[:, None] ** -0.5 * (1 + 0.01 * rng.standard_normal((4, 5000)))
    exponents, errors = checks.fitted_exponent(sizes, noisy, 0.01 * noisy)
    assert exponents.mean() == pytest.approx(-0.5, abs=4 * errors[0] / np.sqrt(5000))
    assert exponents.std() == pytest.approx(errors[0], rel=4 / np.sqrt(2 * 5000))
