from dataclasses import astuple

import pytest
import timm.data
import transformers

from discovery.perception.preprocessing import Preprocessing


@pytest.mark.parametrize(
    ("crop_mode", "crop_pct", "window"),
    [
        ("squash", 1.0, (0, 0, 1, 1)),
        ("squash", 0.8, (0.1, 0.1, 0.9, 0.9)),
        ("center", 0.8, (0.3, 0.1, 0.7, 0.9)),
        ("border", 1.0, (0, -0.5, 1, 1.5)),
    ],
)
def test_window_is_the_part_that_resizing_and_cropping_keep(crop_mode, crop_pct, window):
    transform = timm.data.create_transform(128, crop_mode=crop_mode, crop_pct=crop_pct)
    assert astuple(Preprocessing(transform).window(400, 200)) == pytest.approx(window, abs=0.01)


def test_window_follows_a_transformers_processor():
    processor = transformers.ConvNextImageProcessor(size={"shortest_edge": 64}, crop_pct=0.5)
    window = Preprocessing.of_processor(processor).window(200, 400)
    assert astuple(window) == pytest.approx((0.25, 0.375, 0.75, 0.625), abs=0.01)
