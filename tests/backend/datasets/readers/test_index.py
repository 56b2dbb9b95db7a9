import pytest

from backend.datasets.readers.index import ItemIndex
from backend.datasets.readers.labels import read_labels
from discovery.errors import InputError

INDEX = ItemIndex(["cats/1.jpg", "dogs/1.jpg", "dogs/écran.jpg", "7", "Note"])


@pytest.mark.parametrize(
    ("id", "found"),
    [
        ("dogs\\e\u0301cran.jpg", [2]),
        ("./cats/1.jpg", [0]),
        ("D:\\data\\Dogs\\1.JPG", [1]),
        ("écran", [2]),
        ("7.0", [3]),
        ("1.jpg", [0, 1]),
        ("birds/1.jpg", []),
        ("cats/écran.jpg", []),
        ("écran.png", []),
        ("note", []),
    ],
)
def test_an_id_finds_its_item_and_no_other(id, found):
    assert INDEX.candidates(id) == found


@pytest.mark.parametrize(
    ("id", "cause"),
    [
        ("3.jpg", "no item has the id '3.jpg'"),
        ("1.jpg", "'1.jpg' fits more than one file"),
        ("cats\\1.jpg", "the item 'cats/1.jpg' is named twice"),
    ],
)
def test_a_row_must_name_one_new_item(write, id, cause):
    with pytest.raises(InputError, match=f"table.csv, row 3: {cause}"):
        read_labels(write(f"id,label\ncats/1.jpg,cat\n{id},cat\n"), INDEX)


def test_a_row_for_a_skipped_picture_is_passed_over(write):
    index = ItemIndex(["a.jpg", "b.jpg"], skipped=["broken.jpg"])
    labels = read_labels(write("id,label\nbroken.jpg,cat\nb.jpg,dog\n"), index)
    assert labels.missing == ("a.jpg",)


def test_the_column_that_names_the_items_is_the_id(write):
    labels = read_labels(write("id,filename,label\n0,b.jpg,cat\n"), ItemIndex(["a.jpg", "b.jpg"]))
    assert labels.missing == ("a.jpg",)
