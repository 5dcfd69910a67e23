"""A table as people save it gives the clean result, or a message that names its column."""

import io
import pickle
import warnings
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import rmt_utils as rmt

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
N = 60


@pytest.fixture
def table(rng):
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, N),
            "income": rng.normal(0, 3000, N).round(2),
            "plan": rng.choice(["basic", "plus one", "premium"], N),
            "member": rng.random(N) < 0.3,
        }
    )


def encoded(table, **options):
    return rmt.TableEncoder(**options).fit_transform(table)


def test_a_clean_table_is_silent_and_of_unit_scale(table):
    encoder = clone(rmt.TableEncoder()).fit(table)
    x = pickle.loads(pickle.dumps(encoder)).transform(table)
    assert x.shape == (N, 6) and encoder.notes_ == {}
    assert_allclose([np.abs(x.mean(axis=0)).max(), np.sum(x**2) / N], [0, 1], atol=1e-12)
    assert_allclose([x[:, 1].std(), *np.ptp(x[:, 2:], axis=0)], x[:, 0].std())
    assert list(encoder.kinds_.values()) == ["number", "number", "category", "number"]
    with config_context(transform_output="pandas"):
        assert encoded(table).columns[-1] == "plan = premium"


@pytest.mark.parametrize(
    "write",
    [
        "{:,.2f}".format,
        "${:,.2f}".format,
        "{:.2f} kg".format,
        "{:.2f}%".format,
        lambda v: f"{v:.2f}".replace(".", ","),
        lambda v: f"{v:_.2f} €".replace(".", ",").replace("_", "."),
        lambda v: f"{v:_.2f}".replace("_", "\u00a0").replace("-", "−"),
        lambda v: f"{v:_.2f}".replace("_", "'"),
        lambda v: f"({-v:,.2f})" if v < 0 else f"{v:,.2f}",
    ],
)
def test_numbers_written_as_text_are_read_and_reported(table, write):
    with pytest.warns(UserWarning, match="'income' holds numbers as text; .* is read as"):
        x = encoded(table.assign(income=table.income.map(write)))
    assert_allclose(x, encoded(table))


@pytest.mark.parametrize("mark", ["?", "n/a", "see note", "years", np.inf])
def test_a_stray_entry_is_a_missing_one_and_its_row_stays(table, mark):
    text = table.astype({"age": object}).to_csv(index=False).split("\n")
    text[1] = f"{mark},{text[1].partition(',')[2]}"
    read = pd.read_csv(io.StringIO("\n".join(text)), keep_default_na=False)
    with pytest.warns(UserWarning, match="'age' holds .*taken for missing"):
        x = encoded(read)
    assert_allclose(x, encoded(table.assign(age=table.age.where(table.index > 0))))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("customer", [f"C{i:05}" for i in range(N)]),
        ("Unnamed: 0", np.arange(N) // 2),
        ("no", np.random.default_rng(0).permutation(80)[:N] + 1000),
        ("order_id", np.arange(N) ** 3 + 10**7),
        ("blank", np.nan),
    ],
)
def test_an_id_is_left_out_by_name_and_new_rows_need_none(table, name, values):
    with pytest.warns(UserWarning, match=f"'{name}' .*left out"):
        encoder = rmt.TableEncoder().fit(table.assign(**{name: values}))
    assert_allclose(encoder.transform(table), encoded(table))


def test_keep_overrules_and_distinct_measurements_are_no_id(table, rng):
    years = table.assign(year=np.arange(N) + 1960, price=rng.permutation(10**6)[:N])
    assert encoded(years, keep=["year"]).shape[1] == 8


def test_categories_that_differ_by_case_or_spaces_are_one(table):
    shouted = " " + table.plan.str.upper().str.replace(" ", "  ")
    untidy = table.plan.where(table.index % 3 > 0, shouted)
    with pytest.warns(UserWarning, match="'plan' has categories such as"):
        assert_allclose(encoded(table.assign(plan=untidy)), encoded(table))


def test_new_rows_are_read_by_name_with_unseen_and_missing_values(table):
    encoder = rmt.TableEncoder().fit(table)
    rows = pd.DataFrame({"plan": ["PREMIUM", "new", None], "target": 1, "member": [1, 0, None]})
    rows = rows.assign(income=["1,200.50", 1200.5, "?"], age=None)
    with pytest.warns(UserWarning, match="'plan', 1 of 3 entries are new categories.* 'new'"):
        x, read = encoder.transform(rows), encoder.read(rows.set_axis([7, 7, 8]))
    assert read.index.tolist() == [7, 7, 8]
    assert read.plan.fillna("missing").tolist() == ["premium", "new", "missing"]
    assert_allclose(read.income, [1200.5, 1200.5, np.nan])
    assert np.isfinite(x).all() and x[0, 1] == x[1, 1]
    assert x[0, -1] > 0 > x[1, -1] and (x[1, 3:] == x[2, 3:]).all()
    with pytest.warns(UserWarning, match="'income', 1 of 2 entries are no numbers.* 'high'"):
        encoder.transform(table[:2].assign(income=["high", 5]))


def read(values, **others):
    frame = pd.DataFrame({"v": values} | others)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return rmt.TableEncoder(keep="v").fit(frame).read(frame)["v"].tolist()


@pytest.mark.parametrize(
    "style", ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y"]
)
def test_a_date_gives_its_time_weekday_and_month_however_it_is_written(table, rng, style):
    days = pd.to_datetime("2024-01-01") + pd.to_timedelta(offsets := rng.integers(0, 99, N), "D")
    expected = encoded(table.assign(day=offsets, weekday=days.day_of_week, month=days.month))
    for column in days, days.strftime(style), days.date, days.to_period("D"):
        assert_allclose(encoded(table.assign(day=column)), expected, atol=1e-9)


def test_hours_are_local_and_moments_are_universal():
    texts = ["2024-03-01T09:00+01:00", "2024-03-01T10:30-05:00", "1492-10-12T02:00Z"]
    seconds = [1709280000, 1709307000, (date(1492, 10, 12) - date(1970, 1, 1)).days * 86400 + 7200]
    assert read(texts) == seconds and read([*map(pd.Timestamp, texts[:2])]) == seconds[:2]
    encoder = rmt.TableEncoder().fit(frame := pd.DataFrame({"v": texts}))
    hours = encoder.transform(frame)[:, encoder.get_feature_names_out() == "v (hour)"].ravel()
    assert_allclose((hours - hours[0]) / (hours[1] - hours[0]), [0, 1, -7 / 1.5])


def test_the_order_of_day_and_month_comes_from_the_column_or_the_table_or_is_refused():
    unsure, april = ["03/04/2024", "05/04/2024"], read(["2024-04-03", "2024-04-05"])
    assert read([*unsure, "31/12/2024"])[:2] == read(unsure, w=["13/01/2020"] * 2) == april
    for column in unsure, ["31/12/2024", "12/31/2024", *unsure * 4]:
        with pytest.raises(ValueError, match=r"'v' holds dates.*day or the month"):
            read(column)


def test_arrow_and_polars_columns(table):
    def arrow(values, kind):
        return read(pd.Series(values, dtype=pd.ArrowDtype(kind)))

    assert_allclose(arrow([Decimal("1.25"), None], pa.decimal128(5, 2)), [1.25, np.nan])
    assert_allclose(arrow([True, None, False], pa.bool_()), [1, np.nan, 0])
    assert_allclose(arrow([90, None], pa.duration("s")), [90, np.nan])
    assert_allclose(arrow([date(1970, 1, 2), None], pa.date32()), [86400, np.nan])
    encoder = rmt.TableEncoder().fit(polars := pl.DataFrame(table.to_dict("list")))
    assert list(encoder.kinds_) == list(table)
    assert_allclose(encoder.transform(polars), encoded(table))


def test_the_decimal_mark_comes_from_the_column_or_the_table():
    assert read(["0,516", "0,250", "1,125"]) == [0.516, 0.25, 1.125]
    assert read(["59.222", "800"], w=["1,5", "2,25"]) == [59222, 800]
    assert read(["59.222", "12.500", "950"]) == [59222, 12500, 950] and read(["４７．５"]) == [47.5]
    assert read(["4.650", "0"]) == [4.65, 0] and read(["4.650", "100"], w=["1.5"] * 2)[0] == 4.65
    assert read(["59.222", "800"], w=["1.5", "2.25"]) == [59.222, 800]
    with pytest.raises(ValueError, match=r"'v' holds numbers such as 59\.222.*dtype=str"):
        read([59.222, 800], w=["1,5", "2,25"])


def test_mixed_units_are_refused_but_plurals_and_ordinals_are_not():
    for column in (
        ["2 m", "3 m", "4 m", "5 m", "500 mm"],
        ["$5", "€6"],
        ["950", "1.2k"],
        ["0.5", "50%"],
    ):
        with pytest.raises(ValueError, match="'v' mixes the units"):
            read(column)
    assert read(["1 year", "2 years"]) == [1, 2] and read(["1st", "2nd"]) == ["1st", "2nd"]


@pytest.mark.parametrize(
    ("words", "count"),
    [
        (["AA", "Aa", "aa"], 3),
        (["AaBb", "AABB"], 2),
        (["Yes", "yes", "No", "NO"], 2),
        ([*"MmF"], 2),
    ],
)
def test_case_is_kept_where_it_is_the_meaning(words, count):
    assert len(set(read(words))) == count


def test_a_column_that_changes_its_spelling_is_read_or_refused_by_name():
    frame = pd.DataFrame({"price": ["$1,200", "$900", "$50"] * 2, "code": ["01", "02", "XX"] * 2})
    with pytest.warns(UserWarning, match="'price' holds numbers as text"):
        encoder = rmt.TableEncoder().fit(frame)
    later = pd.DataFrame({"price": ["USD 1,200", "USD 900"], "code": [1, 2]})
    assert_allclose(encoder.transform(later), encoder.transform(frame[:2]))
    for name, value in ("price", "€1,200"), ("price", "cheap"), ("code", "YY"):
        with pytest.raises(ValueError, match=f"In '{name}', 6 of 6"):
            encoder.transform(frame.assign(**{name: value}))


def test_hundreds_of_categories_all_count(rng):
    shop = rng.integers(300, size=2400)
    frame, y = pd.DataFrame({"shop": [f"s{i}" for i in shop]}), rng.standard_normal(300)[shop]
    x = encoded(frame)
    assert x.shape[1] < 200 and len(np.unique(x, axis=0)) >= 0.99 * len(set(shop))
    model = make_pipeline(rmt.TableEncoder(), rmt.RandomFeatureRidgeCV(1, max_samples=300))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        assert model.fit(frame[:2000], y[:2000]).score(frame[2000:], y[2000:]) > 0.9


def test_a_short_year_is_reported_and_a_list_is_refused():
    with pytest.warns(UserWarning, match="'25/12/55' is read as 2055-12-25"):
        encoded(pd.DataFrame({"born": ["25/12/55", "13/06/72"]}))
    with pytest.raises(ValueError, match="'v' holds lists"):
        read([[1], [2]])


def test_consecutive_years_are_no_id(table):
    assert encoded(table.assign(year=np.arange(N) + 1960)).shape[1] == 7


def test_numeric_codes_can_be_categories_and_rare_ones_share_a_feature():
    codes = pd.DataFrame({"code": pd.Categorical([1] * 5 + [2] * 4 + [3, 4, None])})
    encoder = rmt.TableEncoder(max_categories=3).fit(codes)
    assert encoder.get_feature_names_out().tolist() == ["code = 1", "code = 2", "code is rare"]
    assert_allclose(encoder.transform(pd.DataFrame({"code": [2.0]})), encoder.transform(codes[5:6]))


def test_what_cannot_be_encoded_is_refused_with_its_cause(table):
    fitted, one_column = rmt.TableEncoder().fit(table), io.StringIO(table.to_csv(sep=";"))
    for call, message in [
        (lambda: fitted.transform(table.drop(columns="plan")), "lacks the column 'plan'"),
        (lambda: fitted.transform(table.iloc[0]), r"pd.DataFrame\(\[row\]\)"),
        (lambda: encoded("table.csv"), "pd.read_csv"),
        (lambda: encoded(table[:0]), "X is empty"),
        (lambda: encoded(table[["age", "age"]]), "two columns named 'age'"),
        (lambda: encoded(pd.read_csv(one_column)), "(?s)check how the file was read.*;age;"),
        (lambda: encoded(table, keep=["aeg"]), "keep names 'aeg'"),
        (lambda: rmt.TableEncoder().fit(table, table.member), "still holds the target 'member'"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


ENTRIES = st.none() | st.booleans() | st.integers(-9, 9) | st.floats(width=32) | st.text(max_size=6)


@given(st.lists(ENTRIES, min_size=2, max_size=30))
def test_any_column_gives_a_finite_row_for_every_row(column):
    n = len(column)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        x = encoded(pd.DataFrame({"size": np.arange(n) / 3, "odd": column}, index=[0] * n))
    assert len(x) == n and np.isfinite(x).all()


@pytest.mark.parametrize("style", [float, "{:,}".format])
def test_a_row_of_totals_is_reported_and_kept(table, style):
    ages = pd.DataFrame({"age": map(style, [*table.age, table.age.sum()])})
    with pytest.warns(UserWarning, match="'age' .*ends with the sum of its other entries"):
        assert len(rmt.TableEncoder().fit_transform(ages)) == N + 1


def test_small_numbers_that_add_up_by_chance_are_no_total():
    assert rmt.TableEncoder().fit(pd.DataFrame({"vote": [1, -1] * N + [1, 1]})).notes_ == {}
