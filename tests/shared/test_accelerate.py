import numba
import pytest

from genesieve.accelerate import kernel


def double(number):
    return 2 * number


@pytest.mark.parametrize(("suffix", "kept_bytes"), [("nbi", 0), ("nbi", 60), ("nbc", 100)])
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, suffix, kept_bytes):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(double)(1) == 2
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept_bytes])
    assert kernel(double)(2) == 4
    cached = kernel(double)
    assert cached(3) == 6
    assert cached.stats.cache_hits
