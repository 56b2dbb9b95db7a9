import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.reports.charts import Axis, histogram
from backend.reports.wording import about, chance, percent


@settings(derandomize=True, deadline=None)
@given(
    st.one_of(
        st.tuples(st.integers(0, 10**7), st.just(False)), st.tuples(st.floats(0, 1), st.just(True))
    )
)
def test_axis_holds_its_values_with_a_few_distinct_ticks(case):
    most, shares = case
    axis = Axis(most, shares=shares)

    assert 0 <= axis.place(most) <= 100
    assert 2 <= len({tick.label for tick in axis.ticks}) == len(axis.ticks) <= 6


def test_histogram_counts_each_value_once_and_highlights_the_pool():
    chart = histogram(np.array([0.51, 0.52, 0.9, 1.0, np.nan]), 0.65)
    bars = re.findall(r'<rect class="c-(\w+)".*?: (\d+) item', chart)

    assert [bar for bar in bars if bar[1] != "0"] == [("random", "2"), ("ours", "1"), ("ours", "1")]
    assert "<svg" in histogram(np.empty(0))


def test_rounding_never_claims_none_or_all():
    assert [percent(share) for share in (0, 1e-5, 0.1, 0.1234, 0.99999, 1)] == [
        *("0%", "<0.1%", "10%", "12.3%", ">99.9%", "100%")
    ]
    assert [chance(0), chance(1)] == ["1%", "99%"]
    assert [about(0.4), about(7.6), about(12_345)] == ["0", "8", "12,000"]
