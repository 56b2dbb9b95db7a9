import tracemalloc

import numpy as np
import pytest

from backend.datasets.readers import embeddings
from backend.datasets.readers.embeddings import read_embeddings
from backend.datasets.readers.index import ItemIndex
from discovery.errors import InputError


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f8", "i1"])
def test_vectors_land_on_their_items(tmp_path, monkeypatch, order, dtype):
    monkeypatch.setattr(embeddings, "_VALUES_PER_READ", 100)
    rng = np.random.default_rng(0)
    vectors, ids = rng.integers(-99, 99, (50, 7)), rng.permutation(50)
    np.savez_compressed(tmp_path / "e.npz", ids=ids, vectors=vectors[ids].astype(dtype, order))
    index = ItemIndex([*map(str, range(49)), "absent"], skipped=["49"])
    found = read_embeddings(tmp_path / "e.npz", index)
    assert (found.vectors.dtype, found.missing) == (np.float32, ("absent",))
    np.testing.assert_array_equal(found.vectors[:49], vectors[:49])


def test_the_vectors_are_in_memory_only_once(tmp_path):
    ids = [str(id) for id in range(20_000)]
    np.savez(tmp_path / "e.npz", ids=ids[::-1], vectors=np.ones((len(ids), 768), np.float32))
    index = ItemIndex(ids)
    tracemalloc.start()
    found = read_embeddings(tmp_path / "e.npz", index)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.4 * found.vectors.nbytes


def test_a_label_beside_the_numbers_is_no_dimension(write, index):
    found = read_embeddings(write("id,x1,label,x2\nb,1,0,2"), index)
    assert found.vectors[1].tolist() == [1, 2]
    assert "'label'" in found.notices[0]


def test_json_lines_may_hold_each_vector_as_a_list(write, index):
    found = read_embeddings(write('{"id": "c", "vector": [0.5, -2]}', "e.jsonl"), index)
    assert found.vectors[2].tolist() == [0.5, -2]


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
def test_bad_arrays_are_refused(tmp_path, index, arrays, message):
    np.savez(tmp_path / "e.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read_embeddings(tmp_path / "e.npz", index)
