import errno

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from ensemble_lab.models import kernel_cache
from ensemble_lab.models.kernel_cache import cache_folder, cached_kernel


def double(number):
    return 2 * number


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernel_cache, "trace", lambda _: ["first version"])
    return tmp_path


def build():
    """The kernel as a new job would get it, and whether it came from the cache."""
    kernel = cached_kernel("int64(int64)")(double)
    assert kernel(21) == 42
    return kernel, not kernel.stats.cache_misses


def test_a_kernel_is_compiled_once_and_then_loaded(cache):
    assert [build()[1], build()[1]] == [False, True]
    assert len(list(cache.glob("kernels/*/*/*.nbc"))) == 1
    assert str(cache) == numba.config.CACHE_DIR


def test_a_change_to_any_code_behind_a_kernel_compiles_it_again(monkeypatch):
    build()
    monkeypatch.setattr(kernel_cache, "trace", lambda _: ["second version"])
    assert not build()[1]


def test_each_processor_has_its_own_folder(monkeypatch):
    here = cache_folder("ensemble_lab.models.kernel")
    monkeypatch.setattr(kernel_cache, "get_host_cpu_features", lambda: "+sse2")
    assert cache_folder("ensemble_lab.models.kernel") != here


def test_no_second_signature_is_ever_compiled():
    with pytest.raises(TypeError, match="No matching definition"):
        build()[0](1j)


def test_a_cache_that_cannot_be_made_does_not_stop_the_run(cache):
    (cache / "kernels").write_text("a file in the folder's place")
    assert [build()[1], build()[1]] == [False, False]


def test_a_read_only_cache_does_not_stop_the_run(monkeypatch):
    monkeypatch.setattr(kernel_cache.os, "access", lambda *_: False)
    assert [build()[1], build()[1]] == [False, False]


def test_a_full_disk_does_not_stop_the_run(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_save_data", full)
    assert [build()[1], build()[1]] == [False, False]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("kept_bytes", [0, 40])
def test_a_cache_file_that_was_cut_short_is_replaced(cache, pattern, kept_bytes):
    build()
    [file] = cache.rglob(pattern)
    file.write_bytes(file.read_bytes()[:kept_bytes])
    assert [build()[1], build()[1]] == [False, True]
