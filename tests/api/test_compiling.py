import numba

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
