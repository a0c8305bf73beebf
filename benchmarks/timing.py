"""Time two ways of doing one job, side by side."""

import time


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def speedup(ours, other, repeats=5):
    """The other's best time over ours. The calls alternate, so that both meet the same load, after one to warm up."""
    ours(), other()
    mine, theirs = zip(*((seconds(ours), seconds(other)) for _ in range(repeats)), strict=True)
    return min(theirs) / min(mine)
