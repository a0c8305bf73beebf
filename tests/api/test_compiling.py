import numba

from gapcast.arrays import compiled
from gapcast.tool.api import columns


def test_our_first_compilation_is_announced_and_no_other(caplog):
    def compile_in(module):
        def one():
            return 1

        one.__module__ = module
        numba.njit(one)()
        return caplog.text.count("is compiling")

    columns._announce_compiling.cache_clear()
    assert [compile_in(module) for module in ("theirs", "gapcast.ours", "gapcast.more")] == [0, 1, 1]


def test_code_is_cached_where_it_can_be_and_runs_where_it_cannot(monkeypatch):
    def compile_one():
        def one():
            return 1

        one.__module__ = "gapcast.gaps"
        return compiled(one)

    assert compile_one().stats.cache_path
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])  # as if no folder could be written to
    uncached = compile_one()
    assert (uncached(), uncached.stats.cache_path) == (1, None)
