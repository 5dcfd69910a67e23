import json
import warnings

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


@pytest.fixture
def reader():
    checks.reader_mode()
    yield
    checks.reader_mode(False)


def test_a_threshold_is_not_called_theory(shown):
    options = {"measured": 2, "tolerance": 0, "because": "exact", "relation": ">"}
    checks.check("a", "It holds.", threshold=1, **options)
    assert "our threshold 1, measured 2" in shown[0]["text/plain"]
    for references in ({}, {"theory": 1, "baseline": 1}):
        with pytest.raises(ValueError, match="exactly one of"):
            checks.check("a", "It holds.", **references, **options)


def test_a_check_too_weak_to_reject_its_rival_fails(shown):
    options = {"theory": -0.5, "measured": -0.45, "because": "noise", "rejects": {"a half": -0.25}}
    checks.check("rate", "It holds.", tolerance=0.1, **options)
    assert "This rules out a half" in shown[0]["text/plain"]
    with pytest.raises(AssertionError, match=r"(?s)^Check rate fails.*would also pass a half"):
        checks.check("rate", "It holds.", tolerance=0.3, **options)


@pytest.mark.parametrize(
    ("measured", "words"),
    [(3, "Theory 1, measured 3; must agree within 0.25"), (np.nan, "could not be checked")],
)
def test_a_reader_gets_an_explanation_and_goes_on(shown, reader, measured, words):
    state(measured)
    assert words in shown[0]["text/html"]
    assert "✓" not in shown[0]["text/plain"]


def test_a_claim_stays_text_for_a_reader(shown, reader):
    for measured in (1, 3):
        checks.check("a", "<i>", theory=1, measured=measured, tolerance=1, because="<i>")
    checks.quote(gap="<i>")
    checks.not_applicable("a", "<i>")
    rich = [bundle.get("text/html") or bundle["text/markdown"] for bundle in shown]
    assert ["<i>" in text for text in rich] == [False] * 4


def test_a_reader_sees_each_sentence_again_once_its_numbers_are_known(shown, reader):
    checks.reader_mode(sentences=["It is «low» at $N$.", "From «low» to «high».", "Not «other»."])
    checks.quote(low="1%", internal_name="7")
    checks.quote(high="2%")
    checks.quote(internal_name="7")
    assert [bundle["text/markdown"].splitlines()[2:] for bundle in shown] == [
        ["- It is **1%** at $N$."],
        ["- From **1%** to **2%**."],
    ]


def test_a_warning_is_shown_once_and_without_its_path(shown):
    with checks.shown_warnings():
        for _ in range(2):
            warnings.warn("Too few samples.", stacklevel=1)
    assert shown == [{"text/plain": "Warning:\nToo few samples."}]


def test_rounding_noise_does_not_decide_a_printed_tie(shown):
    for measured in np.nextafter(0.5275, [0, 0.5275, 1]):
        state(measured, theory=0.52, tolerance=0.027)
    assert shown[0] == shown[1] == shown[2]
