"""The compiled kernel against the float64 textbook version."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ensemble_lab.models import kernel
from ensemble_lab.models.marquardt import workspace
from ensemble_lab.models.marquardt.vectors import TILE
from ensemble_lab.models.network_batch import nguyen_widrow
from models import textbook

FORMS = pytest.mark.parametrize("dual", [False, True], ids=["primal", "dual"])


def problem(rows, features, hidden, *, networks=1, noise=0.3, seed=0):
    """Rows, sides and first weights: small ones, from which steps are well conditioned."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    score = X[:, 0] * X[:, -1] + X[:, 0] + noise * rng.normal(size=(networks, rows))
    sides = score > np.median(score, axis=1, keepdims=True)
    return X, sides, nguyen_widrow(networks, features, hidden, rng) / 4


def fit(X, sides, starts, hidden, caps, *, counts=None, dual=None):
    counts = np.ones(sides.shape, np.int32) if counts is None else counts.astype(np.int32)
    forms = None if dual is None else np.broadcast_to(dual, len(sides)).copy()
    return kernel.fit(X, sides, counts, starts, hidden, np.array(caps), forms)


def outputs(X, weights, hidden):
    return kernel.predict(X.astype(np.float32), weights, hidden)


def assert_first_step_is_the_textbooks(X, sides, starts, hidden, dual, counts=None):
    snapshots, _ = fit(X, sides, starts, hidden, [1], counts=counts, dual=dual)
    for i, found in enumerate(outputs(X, snapshots[:, 0], hidden)):
        repeats = 1 if counts is None else counts[i]
        sample = X.repeat(repeats, axis=0), sides[i].repeat(repeats), starts[i], hidden
        expected = textbook.train(*sample, cap=1).outputs(X)
        assert np.abs(expected - textbook.train(*sample, cap=0).outputs(X)).max() > 0.05
        assert_allclose(found, expected, atol=2e-3)


def test_textbook_jacobian_matches_finite_differences():
    X, _, [start] = problem(20, 3, 4)
    inputs, weights = textbook.with_ones(X), start.astype(np.float64)
    differences = [
        textbook.forward(weights + h, inputs, 4)[1] - textbook.forward(weights - h, inputs, 4)[1]
        for h in 1e-6 * np.eye(len(weights))
    ]
    J = textbook.jacobian(weights, inputs, *textbook.forward(weights, inputs, 4))
    assert_allclose(J, np.transpose(differences) / 2e-6, atol=1e-8)


@pytest.mark.parametrize(("rows", "hidden"), [(1, 1), (16, 8), (513, 9), (1100, 20)])
def test_outputs_match_float64_from_the_middle_to_saturation(rows, hidden):
    rng = np.random.default_rng(0)
    X = rng.random((rows, 5))
    weights = nguyen_widrow(3, 5, hidden, rng) * np.float32([[0.1], [1], [3]])
    expected = [textbook.forward(w, textbook.with_ones(X), hidden)[1] for w in weights]
    assert_allclose(outputs(X, weights, hidden), expected, rtol=2e-4, atol=1e-12)


# Sizes on, just under and just over the edges of tiles, vectors and blocks.
SHAPES = [(7, 1, 1), (16, 2, 2), (31, 3, 3), (32, 13, 1), (33, 15, 8), (64, 16, 9), (257, 5, 17)]


@FORMS
@pytest.mark.parametrize(("rows", "features", "hidden"), [*SHAPES, (600, 35, 4)])
def test_a_step_is_the_textbooks(rows, features, hidden, dual):
    assert_first_step_is_the_textbooks(*problem(rows, features, hidden, networks=2), hidden, dual)


@pytest.mark.parametrize("dual", [False, True, [True, False, True, False]])
def test_a_weighted_step_is_the_textbooks_on_repeated_rows(dual):
    X, sides, starts = problem(90, 6, 3, networks=4)
    counts = np.random.default_rng(1).poisson([[2], [1], [0.5], [1]], sides.shape)
    assert_first_step_is_the_textbooks(X, sides, starts, 3, dual, counts)


@FORMS
def test_sparse_and_constant_features_leave_the_step_as_it_is(dual):
    X, sides, starts = problem(600, 20, 4)
    X[:, 1:15] = np.random.default_rng(1).random((600, 14)) < np.geomspace(0.005, 0.4, 14)
    X[:, 7] = 3
    assert_first_step_is_the_textbooks(X, sides, starts, 4, dual)


@pytest.mark.parametrize("room", [1, 2**14, 2**18])
def test_products_that_do_not_fit_in_memory_are_made_again_to_the_same_effect(room, monkeypatch):
    X, sides, starts = problem(1200, 12, 3, networks=2)
    kept, _ = fit(X, sides, starts, 3, [4])
    monkeypatch.setattr(workspace, "KEPT_PRODUCT_BYTES", room)
    assert_array_equal(fit(X, sides, starts, 3, [4])[0], kept)


@FORMS
def test_damping_follows_the_textbook_over_several_epochs(dual):
    X, sides, starts = problem(80, 4, 3, networks=20)
    snapshots, _ = fit(X, sides, starts, 3, [6], dual=dual)
    expected = [textbook.train(X, sides[i], starts[i], 3, 6).outputs(X) for i in range(20)]
    gaps = np.abs(outputs(X, snapshots[:, 0], 3) - expected).max(axis=1)
    assert np.quantile(gaps, 0.8) < 0.01


@FORMS
def test_a_snapshot_equals_a_run_capped_at_its_epoch(dual):
    X, sides, starts = problem(100, 4, 3, networks=5, noise=1)
    caps = [1, 2, 8, 64, 1024]
    snapshots, epochs = fit(X, sides, starts, 3, caps, dual=dual)
    assert not np.array_equal(snapshots[:, 2], snapshots[:, 3])
    for i, cap in enumerate(caps):
        capped, capped_epochs = fit(X, sides, starts, 3, [cap], dual=dual)
        assert_array_equal(capped[:, 0], snapshots[:, i])
        assert_array_equal(capped_epochs, np.minimum(epochs, cap))


def test_a_network_does_not_depend_on_those_trained_before_it():
    X, sides, starts = problem(70, 9, 5, networks=12)
    X[:, 1:4] = np.eye(70, 3)
    counts = np.random.default_rng(1).poisson(np.tile([[4], [0.3], [1]], (4, 1)), sides.shape)
    for dual in False, True:
        together, _ = fit(X, sides, starts, 5, [30], counts=counts, dual=dual)
        for i in range(12):
            alone, _ = fit(X, sides[[i]], starts[[i]], 5, [30], counts=counts[[i]], dual=dual)
            assert_array_equal(alone[0], together[i])


def history(X, sides, starts, hidden):
    """For each network: its epochs, the rows wrong after each cap, and the snapshots."""
    snapshots, epochs = fit(X, sides, starts, hidden, range(1, 401))
    for i in range(len(sides)):
        wrong = ((outputs(X, snapshots[i], hidden) > 0.5) != sides[i]).sum(axis=1)
        yield epochs[i], wrong, snapshots[i]


def test_training_stops_at_the_first_epoch_with_no_row_wrong():
    for epochs, wrong, _ in history(*problem(30, 3, 8, networks=5, noise=0), 8):
        assert wrong[-1] == 0
        assert epochs == wrong.argmin() + 1


def test_the_earliest_epoch_with_the_fewest_errors_is_kept():
    for _, wrong, snapshots in history(*problem(200, 3, 4, networks=5, noise=1), 4):
        changed = (snapshots[1:] != snapshots[:-1]).any(axis=1)
        assert_array_equal(changed, np.diff(wrong) < 0)


def test_from_epoch_50_training_stops_once_past_twice_the_best_epoch():
    runs = list(history(*problem(300, 4, 6, networks=20, noise=1), 6))
    epochs = np.array([run[0] for run in runs])
    limits = np.array([min(400, max(50, 2 * (wrong.argmin() + 1) + 1)) for _, wrong, _ in runs])
    assert (epochs <= limits).all()
    # A few converge before then.
    assert np.mean(epochs == limits) > 0.7
    assert limits.min() == 50 < limits.max()


@FORMS
def test_training_stops_when_no_step_lowers_the_loss(dual):
    X, sides = np.zeros((10, 2)), np.arange(10)[None] < 3
    snapshots, [epochs] = fit(X, sides, problem(10, 2, 2)[2], 2, [1024], dual=dual)
    assert epochs < 50
    assert np.isfinite(snapshots).all()


@FORMS
def test_saturated_outputs_recover_as_they_do_in_float64(dual):
    X, sides, starts = problem(40, 3, 4, networks=40, noise=0)
    # An output of 1 − 10⁻⁸, which is 1 in float32.
    starts[:, -5] = 18.5
    snapshots, _ = fit(X, sides, starts, 4, [200], dual=dual)
    expected = [textbook.train(X, sides[i], starts[i], 4, 200).outputs(X) for i in range(40)]
    right = np.mean((outputs(X, snapshots[:, 0], 4) > 0.5) == sides)
    assert right > 0.7
    assert right == pytest.approx(np.mean((np.array(expected) > 0.5) == sides), abs=0.1)


def test_a_sample_with_one_side_outputs_that_sides_target():
    X, sides, starts = problem(20, 3, 4, networks=2)
    snapshots, epochs = fit(X, sides, starts, 4, [1, 8], counts=np.array([sides[0], ~sides[1]]))
    assert_allclose(outputs(X, snapshots[:, 1], 4), np.tile([[0.9], [0.1]], 20), atol=1e-6)
    assert_array_equal(epochs, 0)


def test_the_smaller_system_is_chosen():
    assert kernel.dual_is_cheaper(np.array([50, 5000]), 20, 8).tolist() == [True, False]


def test_training_leaves_denormal_numbers_working():
    fit(*problem(20, 3, 2), 2, [2])
    assert (np.array([1e-300]) * 1e-20).view(np.int64) > 0


@pytest.fixture(scope="module")
def machine_code():
    """The assembly of each function that training runs."""
    if platform.machine() != "x86_64" or sys.platform != "linux":
        pytest.skip("the patterns are those of x86 on Linux")
    # ``inspect_asm`` has nothing to show for a kernel that came from the cache.
    [library] = (compiled.library for compiled in kernel._fit.overloads.values())
    text = library.codegen._tm.emit_assembly(library._get_module_for_linking().clone())
    if "vfmadd" not in text:
        pytest.skip("this processor has no fused multiply-add")
    return dict(re.findall(r"^(_ZN\w+):$(.*?)^\.Lfunc_end", text, re.M | re.S))


FUSED = re.compile(r"vfn?madd\d+ps")


def test_no_stage_is_inlined_into_the_rules_of_training(machine_code):
    entry_points = [code for name, code in machine_code.items() if "6kernel4_fit" in name]
    assert entry_points
    assert not any(map(FUSED.search, entry_points))


def test_the_loops_of_matrix_products_keep_their_sums_in_registers(machine_code):
    """One sum on the stack, in Cholesky's loop, can make a whole fit a third slower."""
    loops = [
        (name[:70], body)
        for name, code in machine_code.items()
        for label, body in re.findall(r"^(\.LBB\w+):$(.*?)(?=^\.LBB|\Z)", code, re.M | re.S)
        for body in re.findall(rf"\A(.*)\tj\w+\t{label}$", body, re.M | re.S)
        # The loops with a sigmoid, which divides, are a small share of the time.
        if len(FUSED.findall(body)) >= TILE and "vdivps" not in body
    ]
    assert len(loops) >= 5
    assert not [name for name, body in loops if re.search(r"%[yz]mm\d+, -?\d*\(%rsp\)", body)]


@pytest.mark.skipif(
    platform.machine() != "x86_64" or workspace.WIDTH == 8, reason="the tests above have shown it"
)
def test_steps_are_the_same_without_avx512():
    # Zen 3's code, less the instructions that only AMD has.
    processor = {"NUMBA_CPU_NAME": "znver3", "NUMBA_CPU_FEATURES": "+avx2,+fma,-sse4a"}
    tests = Path(__file__)
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-qrs", "-p", "no:cacheprovider", tests],
        env=os.environ | processor,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout
    assert "the tests above have shown it" in run.stdout


@pytest.mark.parametrize("noise", [0, 1], ids=["no row wrong", "errors stall"])
def test_training_to_the_cap_goes_on_and_keeps_the_last_epoch(noise):
    X, sides, starts = problem(60, 2, 3, networks=20, noise=noise)
    counts, caps = np.ones(sides.shape, np.int32), np.array([9, 70])
    snapshots, epochs = kernel.fit(X, sides, counts, starts, 3, caps, to_cap=True)
    early, early_epochs = kernel.fit(X, sides, counts, starts, 3, caps)
    assert np.median(early_epochs) < np.median(epochs)
    assert epochs.max() == 70
    expected = [textbook.train(X, sides[i], starts[i], 3, 9, True).outputs(X) for i in range(20)]
    gaps = [np.abs(outputs(X, each[:, 0], 3) - expected).max(axis=1) for each in (snapshots, early)]
    assert np.quantile(gaps[0], 0.8) < 0.01 < np.quantile(gaps[1], 0.8)
