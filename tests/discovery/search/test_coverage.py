import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from discovery.search import coverage as module
from discovery.search.coverage import Coverage, in_kernel_widths
from discovery.search.settings import KERNELS, SearchSettings


def cloud(size=60, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(size, 3)).astype(np.float32), random.uniform(0.65, 1, size)


def build(features, confidence, **options):
    chosen = SearchSettings(**options)
    return Coverage(in_kernel_widths(features, chosen), confidence, chosen)


def utility(coverage, rows):
    return coverage.cover(coverage.nothing(), np.array(list(rows), int)).sum(dtype=float)


def plain_similarity(features, kernel, sigma):
    distance = cdist(features, features)
    if kernel == "local":
        return np.exp(-(distance**2) / np.median(np.sort(distance**2)[:, len(features) // 100]))
    return np.exp(-((distance / distance.max()) ** (2 if kernel == "gaussian" else 1)) / sigma)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sigma", [0.05, 1e-3, 1e-9])
def test_utility_and_gains_are_the_papers_formula(kernel, sigma):
    features, confidence = cloud(300)
    similarity = plain_similarity(features, kernel, sigma)
    coverage = build(features, confidence, kernel=kernel, sigma=sigma)
    errors = np.arange(20)
    best = similarity[errors].max(axis=0)

    covered = coverage.cover(coverage.nothing(), errors)

    assert covered.sum() == pytest.approx(best @ confidence, rel=1e-3)
    expected = np.maximum(similarity - best, 0) @ confidence
    assert coverage.gains(covered, np.arange(300)) == pytest.approx(expected, rel=2e-3, abs=1e-3)


ROWS = st.sets(st.integers(0, 59), max_size=20)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(ROWS, ROWS, st.integers(0, 59), st.sampled_from(list(KERNELS)), st.integers(0, 99))
def test_utility_is_monotone_and_submodular(few, extra, row, kernel, seed):
    coverage = build(*cloud(seed=seed), kernel=kernel, sigma=0.05)
    many = few | extra

    assert 0 <= utility(coverage, few) <= utility(coverage, many) <= coverage.total + 1e-3
    late = utility(coverage, many | {row}) - utility(coverage, many)
    early = utility(coverage, few | {row}) - utility(coverage, few)
    assert late <= early + 1e-9


def test_the_curve_rises_only_at_errors():
    coverage = build(*cloud())
    rows, errors = np.array([5, 6, 7, 8]), np.array([False, True, False, True])

    curve = coverage.curve(coverage.nothing(), rows, errors)

    one, two = utility(coverage, [6]), utility(coverage, [6, 8])
    assert curve == pytest.approx([0, 0, one, one, two])


def test_a_far_outlier_covers_itself_and_no_more():
    features, confidence = cloud(2000)
    features[0] = 1e6

    assert utility(build(features, confidence), [0]) == pytest.approx(confidence[0], rel=1e-3)


def test_a_draw_from_a_large_pool_estimates_its_utility(monkeypatch):
    features, confidence = cloud(8000)
    points, chosen = in_kernel_widths(features, SearchSettings()), SearchSettings()
    exact = utility(Coverage(points, confidence, chosen), range(50))

    monkeypatch.setattr(module, "EXACT_ITEMS", 2000)
    sampled = Coverage(points, confidence, chosen)

    assert len(sampled.nothing()) == 2000
    assert utility(sampled, range(50)) == pytest.approx(exact, rel=0.05)
