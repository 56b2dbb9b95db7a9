import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from discovery.characterize.heat import MOST_REGIONS, hot_regions, is_cold
from discovery.scenes import Box


def test_hot_regions_come_hottest_first_without_specks():
    heat = np.zeros((50, 100))
    heat[5:20, 10:30], heat[25:45, 60:90], heat[48, 2] = 0.8, 1, 1
    first, second = hot_regions(heat)
    assert first.overlap(Box(0.6, 0.5, 0.9, 0.9)) == pytest.approx(1)
    assert second.overlap(Box(0.1, 0.1, 0.3, 0.4)) == pytest.approx(1)


def test_a_flat_map_has_no_hot_region_and_no_cold_one():
    heat = np.full((30, 30), 0.3, np.float32)
    assert hot_regions(heat) == []
    assert not is_cold(heat, [Box(0.1, 0.1, 0.47, 0.8)])


@settings(derandomize=True, deadline=None)
@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.floats(0, 1, width=32)))
def test_regions_are_few_and_inside_the_picture(heat):
    regions = hot_regions(heat)
    assert len(regions) <= MOST_REGIONS
    assert all(0 <= b.left < b.right <= 1 and 0 <= b.top < b.bottom <= 1 for b in regions)
