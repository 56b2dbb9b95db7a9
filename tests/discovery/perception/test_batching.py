import subprocess
import sys
import threading

import pytest
import torch

from discovery.errors import InputError
from discovery.perception.batching import in_batches


@pytest.mark.parametrize("size", [1, 3, 10, 50])
def test_results_keep_the_order_of_the_items(size):
    assert in_batches(range(10), str, list, size) == list("0123456789")


def test_batches_shrink_after_running_out_of_memory_and_stay_small():
    tried = []

    def compute(batch):
        tried.append(len(batch))
        yield batch[0]
        if len(batch) > 2:
            torch.empty(1 << 60, dtype=torch.uint8)
        yield from batch[1:]

    assert in_batches(range(16), int, compute, 8) == list(range(16))
    assert tried == [8, 4] + [2] * 8


def test_item_too_large_for_memory_is_reported():
    def compute(batch):
        raise torch.OutOfMemoryError

    with pytest.raises(InputError, match="smaller model"):
        in_batches(range(4), int, compute, 4)


def test_other_failures_are_not_taken_for_lack_of_memory():
    with pytest.raises(RuntimeError, match="size"):
        in_batches(range(4), int, lambda batch: torch.ones(2) + torch.ones(3), 4)


def test_next_batch_is_prepared_while_this_one_runs():
    prepared = [threading.Event() for _ in range(3)]

    def prepare(item):
        prepared[item].set()
        return item

    def compute(batch):
        return [batch[0] == 2 or prepared[batch[0] + 1].wait(10)]

    assert in_batches(range(3), prepare, compute, 1) == [True] * 3


def test_default_names_can_be_read_without_loading_torch():
    check = "import sys, discovery.perception.defaults; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
