import pytest

from backend.datasets.readers.classes import ClassList, read_classes, reconcile_classes
from discovery.errors import InputError

LISTED = ClassList("classes.csv", ("dog", "cat", "emu"), complete=True)
MODEL = ClassList.of_model("the model", ["dog", "cat", "emu"])


def seen(*names):
    return ClassList("labels.csv", names, unordered=True)


def meant(given, *others):
    classes = reconcile_classes(*others, given)
    return [classes.names[at] for at in classes.positions(given)]


def test_case_and_spacing_make_no_new_class():
    first = ClassList("first", ("Living Room", "café"))
    given = seen("CAFE\u0301", "living_room", "Attic")
    assert meant(given, first) == ["café", "Living Room", "Attic"]


def test_signs_tell_classes_apart():
    names = ("-1", "1", "C", "C++", "C#", "+", "-")
    assert reconcile_classes(ClassList("first", names)).names == names


def test_the_order_of_rows_does_not_decide_the_order_of_classes():
    assert reconcile_classes(seen("10", "2.0", "1")).names == ("1", "2", "10")


@pytest.mark.parametrize(
    ("numbers", "key", "names"),
    [
        (("1", "2"), MODEL, ["cat", "emu"]),
        (("LABEL_0", "LABEL_2"), LISTED, ["dog", "emu"]),
        (("1", "3"), LISTED, ["dog", "emu"]),
    ],
)
def test_numbers_take_names_where_that_is_unambiguous(numbers, key, names):
    assert meant(seen(*numbers), key) == names
    assert "Class numbers were matched" in reconcile_classes(key, seen(*numbers)).notices[0]


def test_numerals_among_names_are_names():
    assert meant(seen("1", "2"), ClassList("first", ("2", "1", "many"))) == ["1", "2"]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ([seen("cat", "dog"), seen("0", "1")], "nothing says which is which"),
        ([LISTED, seen("1", "2")], "may start at 0 or at 1"),
        ([MODEL, seen("1", "3")], "the model has no class 3"),
        ([MODEL, ClassList.of_model("another", ["cat", "dog", "emu"]), seen("0")], "differently"),
        ([seen("0", "1"), seen("1", "2")], "Write them the same way"),
        ([seen("pos", "neg"), seen("positive", "negative")], "Write them the same way"),
        ([LISTED, seen("dogs")], "'dogs', which classes.csv does not list. Is it 'dog'"),
        ([ClassList.of_model("the model", ["Crane", "crane"])], "two classes named 'Crane'"),
    ],
)
def test_classes_that_may_or_may_not_be_the_same_are_refused(lists, message):
    with pytest.raises(InputError, match=message):
        reconcile_classes(*lists)


def test_a_classes_file_gives_numbers_and_descriptions(write):
    listed = read_classes(write("id,name,description\n1,good,Praise\n-1,bad,\n"))
    assert meant(seen("-1", "1"), listed) == ["bad", "good"]
    assert reconcile_classes(MODEL).descriptions == ("", "", "")
    assert reconcile_classes(listed).descriptions == ("Praise", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\ncat\ndog\nCat", "row 4: the class 'Cat' is listed twice"),
        ("id,name\n0,cat\n0,dog", "row 3: '0' is not a whole number of its own"),
        ("name\n" + "\n".join(f"kind {k}" for k in range(1001)), "row 1002: .* the limit, 1,000"),
    ],
    ids=["name twice", "number twice", "too many"],
)
def test_a_bad_classes_file_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_classes(write(text))
