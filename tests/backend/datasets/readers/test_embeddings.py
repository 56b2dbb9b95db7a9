import tracemalloc

import numpy as np
import pytest

from backend.datasets.readers import embeddings
from backend.datasets.readers.embeddings import read_embeddings
from backend.datasets.readers.index import ItemIndex
from backend.datasets.readers.understanding import Reading
from discovery.errors import InputError
from tests.backend.datasets.readers.helpers import told


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f8", "i1"])
def test_vectors_land_on_their_items(tmp_path, monkeypatch, order, dtype):
    monkeypatch.setattr(embeddings, "_VALUES_PER_READ", 100)
    rng = np.random.default_rng(0)
    vectors, ids = rng.integers(-99, 99, (50, 7)), rng.permutation(50)
    np.savez_compressed(tmp_path / "e.npz", ids=ids, vectors=vectors[ids].astype(dtype, order))
    index = ItemIndex([*map(str, range(49))], skipped=["49"])
    found = read_embeddings(tmp_path / "e.npz", index, Reading())
    assert found.dtype == np.float32
    np.testing.assert_array_equal(found, vectors[:49])


def test_the_vectors_are_in_memory_only_once(tmp_path):
    ids = [str(id) for id in range(20_000)]
    np.savez(tmp_path / "e.npz", ids=ids[::-1], vectors=np.ones((len(ids), 768), np.float32))
    index = ItemIndex(ids)
    tracemalloc.start()
    found = read_embeddings(tmp_path / "e.npz", index, Reading())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.4 * found.nbytes


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("id,x1,label,x2\na,0.5,0,-2", "e.csv"),
        ("id,fold,timestamp,score,views,e0,e1\na,1,1700000000,.9,12,0.5,-2", "e.csv"),
        (",id,user_id,x,y,split\n0,a,7,0.5,-2,1", "e.csv"),
        ("e10,e2,id\n-2,0.5,a", "e.csv"),
        ('[{"id": "a",\n "vector": [0.5, -2]}]', "e.json"),
        ('id,embedding\na,"[0.5, -2.0]"', "e.csv"),
        ('id,embedding\na,"[ 0.5\n -2. ]"', "e.csv"),
        ("id,height,weight\na,0.5,-2", "e.csv"),
        ("id,d0_mean,d1_mean,views\na,0.5,-2,7", "e.csv"),
        ('{"id": "a", "size": 3, "vector": [0.5, -2]}', "e.jsonl"),
    ],
)
def test_only_the_dimensions_are_read_from_a_table(write, content, name):
    assert read_embeddings(write(content, name), ItemIndex(["a"]), Reading()).tolist() == [
        [0.5, -2]
    ]


def test_a_table_takes_little_more_memory_than_its_file(write):
    ids, row = [f"i{at}" for at in range(5000)], ",0.125" * 100
    path = write("\n".join([",".join(["id", *map(str, range(100))]), *(id + row for id in ids)]))
    index = ItemIndex(ids)
    read_embeddings(write("id,x\ni0,1", "first.csv"), ItemIndex(["i0"]), Reading())
    tracemalloc.start()
    found = read_embeddings(path, index, Reading())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * (path.stat().st_size + 2 * found.nbytes)


def test_an_array_that_numpy_shortened_is_refused(write):
    path = write("id,embedding\na,[0.1 0.2]\nb,[0.1 ... 0.2]")
    with pytest.raises(InputError, match=r"row 3: .* is not a whole list"):
        read_embeddings(path, ItemIndex(["a", "b"]), Reading())


def test_two_series_of_numbers_need_a_choice(write):
    path, index = write("id,e0,e1,logit_0,logit_1\na,1,2,3,4"), ItemIndex(["a"])
    with pytest.raises(InputError, match=r"--column 'embedding=e\*'"):
        read_embeddings(path, index, Reading())
    assert read_embeddings(path, index, told(column=["embedding=e*"])).tolist() == [[1, 2]]


def test_every_item_needs_a_vector(write, index):
    with pytest.raises(InputError, match="no vector for 'b', 'c'"):
        read_embeddings(write("id,x,y\na,1,2"), index, Reading())


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"ids": np.array(["a"], object), "vectors": [[1]]}, "`ids` is pickled"),
        ({"ids": ["a"], "vectors": np.array([[1]], object)}, "must be numbers"),
        ({"ids": ["a"], "features": [[1]]}, "needs the arrays .* has 'ids', 'features'"),
        ({"ids": ["a", "b"], "vectors": [[1]]}, "one row for each of the 2 ids"),
        ({"ids": ["a", "z"], "vectors": [[1], [2]]}, r"ids\[1\]: no item has the id 'z'"),
        ({"ids": ["a", "b"], "vectors": [[1], [np.nan]]}, r"vectors\[1\]: the vector of 'b'"),
        ({"ids": ["a"], "vectors": [[1e300]]}, "too large"),
        ({"ids": ["a"], "vectors": np.ones((1, 9000))}, "9,000 dimensions"),
    ],
)
def test_bad_arrays_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "e.npz", **arrays)
    index = ItemIndex(["a", "b"][: len(arrays["ids"])])
    with pytest.raises(InputError, match=message):
        read_embeddings(tmp_path / "e.npz", index, Reading())
