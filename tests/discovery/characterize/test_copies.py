import io

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from discovery.characterize.copies import repeated_pictures, repeated_texts, thumbnail

TEXT = "Die Straße was beautiful, but the plot never quite comes to life."


@pytest.mark.parametrize(
    ("other", "copy"),
    [
        (TEXT.upper(), True),
        (" " + TEXT.replace(" ", "\u00a0 \n"), True),
        (TEXT.replace(",", "").replace(".", "!!"), True),
        (f"RT {TEXT} #2", True),
        ("Die Straße was beautiful, but the cast is dull and the jokes are old.", False),
        (" ".join(reversed(TEXT.split())), False),
    ],
)
def test_a_text_is_a_copy_if_nearly_all_its_wording_is_an_earlier_ones(other, copy):
    assert repeated_texts([TEXT, "Dull.", other]).tolist() == [False, False, copy]


def test_texts_of_one_word_or_none_and_long_lists_are_compared_too():
    assert repeated_texts(["Good", "bad", "GOOD ", "…", ""]).tolist() == [0, 0, 1, 0, 1]
    assert repeated_texts([f"item {at % 700}" for at in range(1_400)]).sum() == 700


def jpeg(picture):
    encoded = io.BytesIO()
    picture.convert("RGB").save(encoded, "JPEG")
    return encoded.getvalue()


def test_a_picture_that_was_resized_dimmed_or_saved_again_is_a_copy_and_no_other_is(sample):
    rooms = [path.read_bytes() for path in sorted(sample.photos.rglob("*.*"))]
    first = Image.open(io.BytesIO(rooms[0]))
    changed = [first, first.reduce(2), ImageEnhance.Brightness(first).enhance(0.9)]
    repeated = repeated_pictures([thumbnail(each) for each in [*rooms, *map(jpeg, changed)]])
    assert np.flatnonzero(repeated).tolist() == [len(rooms) + at for at in range(3)]
