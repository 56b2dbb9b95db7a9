import numpy as np
import pytest

from backend.datasets.readers.class_lists import ClassList
from backend.datasets.readers.classes import reconcile_classes
from backend.datasets.readers.labels import read_classes
from discovery.errors import InputError
from tests.backend.datasets.readers.helpers import told


def listed(*names):
    return ClassList("classes.csv", "classes", names, declared=True)


def model(*names):
    return ClassList.of_model("the model", names)


def column(used_as, cells):
    names = tuple(dict.fromkeys(cells))
    return ClassList(f"{used_as}.csv", used_as, names, codes=np.array([*map(names.index, cells)]))


def predicted(*cells):
    return column("predictions", cells)


def labelled(*cells):
    return column("labels", cells)


def names_of(*lists, **options):
    return reconcile_classes(lists, told(**options)).names


def meant(*lists, **options):
    """The class that each name of the last list became."""
    classes = reconcile_classes(lists, told(**options))
    return [classes.names[at] if at >= 0 else None for at in classes.positions(lists[-1])]


LISTED, MODEL = listed("dog", "cat", "emu"), model("dog", "cat", "emu")


def test_case_and_spacing_make_no_new_class():
    given = labelled("CAFE\u0301", "living_room", "Living-room", "Attic")
    assert meant(model("Living Room", "café"), given) == ["café", *["Living Room"] * 2, "Attic"]


def test_the_order_of_several_labels_makes_no_new_class():
    labels = labelled("insult, toxic", "toxic|insult", "['insult', 'toxic']")
    assert len(names_of(predicted("toxic,insult", "insult,toxic", "toxic"), labels)) == 2


def test_signs_tell_classes_apart():
    names = ("-1", "1", "C", "C++", "C#", "+", "-")
    assert names_of(model(*names)) == names


def test_the_order_of_rows_does_not_decide_the_order_of_classes():
    assert names_of(labelled("10", "2.0", "1")) == ("1", "2", "10")


def test_letters_in_both_cases_are_different_classes():
    assert meant(predicted(*"aAbB"), labelled(*"AaBb")) == [*"AaBb"]
    assert meant(predicted(*"ab"), labelled(*"AB")) == [*"ab"]


def test_names_that_a_model_tells_apart_stay_apart():
    outputs = model("Cardigan", "cardigan", "crane", "crane")
    assert names_of(outputs) == ("Cardigan", "cardigan", "crane (2)", "crane (3)")
    assert meant(outputs, labelled("cardigan", "Cardigan")) == ["cardigan", "Cardigan"]
    assert meant(outputs, labelled("3", "0")) == ["crane (3)", "Cardigan"]


def test_predictions_in_two_cases_are_one_class_or_two_as_told():
    both = predicted("Polish", "polish")
    assert names_of(both, map_class=["polish=Polish"]) == ("Polish",)
    assert names_of(both, map_class=["polish=polish"]) == ("Polish", "polish")
    assert meant(listed("POLISH", "Czech"), both) == ["POLISH", "POLISH"]


@pytest.mark.parametrize(
    ("numbers", "key", "names"),
    [
        (("1", "2"), MODEL, ["cat", "emu"]),
        (("LABEL_0", "LABEL_2"), LISTED, ["dog", "emu"]),
        (("1", "3"), LISTED, ["dog", "emu"]),
        (("1", "2"), model("2", "1", "many"), ["1", "2"]),
        (("1", "-1"), model("-1", "1"), ["1", "-1"]),
    ],
)
def test_numbers_take_names_where_that_is_unambiguous(numbers, key, names):
    assert meant(key, labelled(*numbers)) == names


@pytest.mark.parametrize("outputs", [("NEG", "POS"), ("LABEL_0", "LABEL_1"), ("-1", "1")])
def test_a_classes_file_renames_a_models_outputs_wherever_they_appear(outputs):
    lists = listed("bad", "good"), model(*outputs), predicted(*outputs[::-1])
    assert (names_of(*lists), meant(*lists)) == (("bad", "good"), ["good", "bad"])


@pytest.mark.parametrize("word", ["NA", "null", "none", "unknown", "other", "-1"])
def test_a_word_for_unknown_is_a_class_if_the_classifier_has_it(word):
    assert meant(predicted("EU", word), labelled(word, "EU", "N/A")) == [word, "EU", None]


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("names", [("cat", "dog", "emu"), ("0", "1", "2")])
def test_a_class_that_is_always_taken_for_another_is_a_class(names, count):
    first, second, missed = names
    lists = predicted(first, *[second] * (count + 1)), labelled(first, second, *[missed] * count)
    assert reconcile_classes(lists, reading := told()).names == names
    assert "count as errors" in reading.notices[0]


def test_a_namesake_whose_items_are_predicted_as_a_third_class_is_a_class():
    lists = predicted("cat", *["worm"] * 6), labelled("cat", "worm", *["caterpillar"] * 5)
    assert names_of(*lists) == ("cat", "worm", "caterpillar")


def test_among_many_classes_only_a_common_one_is_doubted():
    right = [str(number) for number in range(100)]
    rare, wrong = ([str(number) for number in range(at, at + 10)] for at in (100, 200))
    assert len(names_of(predicted(*right, *wrong), labelled(*right, *rare))) == 120
    with pytest.raises(InputError, match="'labels:ham=not spam'"):
        names_of(
            predicted(*right, *wrong, *["not spam"] * 5), labelled(*right, *rare, *["ham"] * 5)
        )
    with pytest.raises(InputError, match="--map-class"):
        names_of(predicted(*right, *wrong), labelled(*right[1:], "0", *rare))


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ([predicted("cat", "dog"), labelled("0", "1")], "nothing says which is which"),
        ([LISTED, labelled("1", "2")], "may start at 0 or at 1"),
        ([MODEL, labelled("1", "-1")], "has no class -1.*'labels:-1='"),
        ([MODEL, model("cat", "dog", "emu"), labelled("0")], "differently"),
        ([predicted("0", "1"), labelled("1", "2")], "'labels:2=1'"),
        ([predicted("1", "0"), labelled("1", "-1")], "'labels:-1='.*'labels:-1=0'"),
        ([predicted("0", "1", "1"), labelled("0", "1", "-1")], "means unknown.*'labels:-1='"),
        ([predicted("a", "b", "b"), labelled("a", "b", "Unknown")], "means unknown"),
        ([predicted("null", "a"), labelled("NULL", "a")], "may mean unknown, or the class 'null'"),
        ([predicted("spam", "not spam"), labelled("spam", "ham")], "'labels:ham=not spam'"),
        ([model("spam", "not spam"), labelled("spam", "ham")], "'labels:ham=not spam'"),
        ([predicted("cat", "dog", "dog"), labelled("cat", "dog", "dgo")], "'labels:dgo=dog'"),
        ([predicted("pos", "neg"), labelled("negative", "positive")], "'labels:negative=neg'"),
        ([predicted("oven", "sink", "sink"), labelled("oven", "sink", "ovens")], "is 'oven'"),
        ([LISTED, labelled("dogs")], "If it is 'dog'.*add it to classes.csv"),
        ([predicted("pos", "POS")], "has both 'pos' and 'POS'"),
        ([model("Crane", "crane"), labelled("CRANE", "crane", "Crane")], "the class 'CRANE'"),
        ([listed("positive", "negative"), model("NEG", "POS")], "'positive', not 'negative'"),
        ([model(*map(str, range(1001)))], "the limit, 1,000"),
    ],
)
def test_classes_that_may_or_may_not_be_the_same_are_refused(lists, message):
    with pytest.raises(InputError, match=message):
        names_of(*lists)


@pytest.mark.parametrize(
    ("options", "classes"),
    [
        ({"map_class": ["labels:1=0", "labels:2=1"]}, ["0", "1"]),
        ({"map_class": ["2="]}, ["1", None]),
        ({"map_class": ["2=2"]}, ["1", "2"]),
        ({"new_classes": True}, ["1", "2"]),
    ],
)
def test_an_option_settles_a_doubtful_class(options, classes):
    assert meant(predicted("0", "1"), labelled("1", "2"), **options) == classes


def test_a_class_with_an_equals_sign_can_be_mapped():
    lists = predicted("<=50K", ">50K"), labelled("low", ">50K")
    assert meant(*lists, map_class=["low=<=50K"]) == ["<=50K", ">50K"]
    assert names_of(*lists, map_class=["<=50K=low"]) == (">50K", "low")


def test_a_mapping_that_fits_nothing_is_refused():
    reconcile_classes([MODEL], reading := told(map_class=["dgo=cat"]))
    with pytest.raises(InputError, match="--map-class 'dgo=cat'"):
        reading.finish()


def test_a_classes_file_gives_numbers_and_descriptions(write, reading):
    file = read_classes(write("id,name,description\n1,good,Praise\n-1,bad,\n"), reading)
    assert meant(file, labelled("-1", "1")) == ["bad", "good"]
    assert reconcile_classes([file], reading).descriptions == ("Praise", "")


@pytest.mark.parametrize(
    ("text", "name", "names"),
    [
        ("cat\ndog\n", "c.txt", ("cat", "dog")),
        ("cat\r\nlabel\r\n", "c.csv", ("cat", "label")),
        ("Our classes\n\nName\ncat\ndog", "c.csv", ("cat", "dog")),
        ("tench, Tinca tinca\ngoldfish", "c.txt", ("tench, Tinca tinca", "goldfish")),
        ("0,cat\n1,dog", "c.csv", ("cat", "dog")),
        ("name\ncat\nlabel", "c.csv", ("cat", "label")),
        (",name\n1,ant\n0,bee", "c.csv", ("bee", "ant")),
        ("class,label\n0,cat\n1,dog", "c.csv", ("cat", "dog")),
    ],
)
def test_a_classes_file_may_be_a_plain_list(write, reading, text, name, names):
    assert meant(read_classes(write(text, name), reading), predicted("0", "1")) == list(names)


def test_a_list_that_starts_with_the_class_label_keeps_it(write, reading):
    file = read_classes(write("label\nlogo\n", "c.txt"), reading)
    assert names_of(file, predicted("logo", "label")) == ("label", "logo")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n0,cat\n0,dog", "row 3: '0' is not a whole number of its own"),
        ("species\ncat\ndog", "'species' may be a heading"),
    ],
)
def test_a_bad_classes_file_is_refused(write, reading, text, message):
    with pytest.raises(InputError, match=message):
        names_of(read_classes(write(text), reading), predicted("0", "1"))
