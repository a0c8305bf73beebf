"""Things that behave differently never share a key, and a fingerprint ignores only what differs between machines."""

import linecache
from functools import partial, update_wrapper

import numpy as np
import pandas as pd
import pytest

from gapcast.study import benchmark
from gapcast.study.fingerprints import fingerprint
from gapcast.study.keys import digest

IMPORTS = """
import cmath, collections, dataclasses, enum, functools, math, re, threading, types, weakref
import numba, numpy as np, pandas as pd, scipy.special
from gapcast.imputers.linear import linear
def smooth(y, window=0): return y * window
"""
DECORATOR = """
class Scaled:
    def __init__(self, function, factor):
        functools.update_wrapper(self, function)
        self.factor = factor
    def __call__(self, y): return self.factor * self.__wrapped__(y)
"""
# Each source makes a `thing`, which behaves otherwise when the $ is 3 than when it is 101.
VARIED = {
    "partial, wrapped": "thing = functools.update_wrapper(functools.partial(smooth, window=$), smooth)",
    "partial of ours, wrapped": "thing = functools.update_wrapper(functools.partial(linear, seed=$), linear)",
    "decorator class": f"{DECORATOR}thing = Scaled(smooth, $)",
    "decorator class over ours": f"{DECORATOR}thing = Scaled(linear, $)",
    "wraps ours": "@functools.wraps(linear)\ndef thing(y): return linear(y) + $",
    "wraps a library's": "@functools.wraps(np.mean)\ndef thing(y): return np.mean(y) + $",
    "global of a wrapper": "size = $\n@functools.wraps(math.sin)\ndef thing(y): return size",
    "cached partial": "thing = functools.lru_cache(functools.partial(smooth, window=$))",
    "vectorized": "thing = np.vectorize(lambda y: y + $)",
    "dispatched": "thing = functools.singledispatch(smooth)\nthing.register(int, lambda y: $)",
    "closure": "thing = (lambda size: lambda y: size)($)",
    "default": "def thing(y, *, size=$): return size",
    "name": "def fill$(): pass\nthing = fill$",
    "method of a library's object": "thing = np.random.default_rng($).random",
    "method bound by hand": "thing = types.MethodType(lambda self: $, 'self')",
    "slots": "class Kind:\n    __slots__ = ['size']\nthing = Kind()\nthing.size = $",
    "state kept from pickle": "class Kind:\n    def __getstate__(self): return {}\nthing = Kind()\nthing.size = $",
    "holder of a lock": "thing = types.SimpleNamespace(lock=threading.Lock(), size=$)",
    "setter": "class thing:\n    size = property(None, lambda self, value: $)",
    "metaclass": "class Meta(type):\n    size = $\nclass thing(metaclass=Meta): pass",
    "dataclass made by a call": "thing = dataclasses.make_dataclass('Kind', [('size', int, $)])",
    "enumeration": "class Kind(enum.IntEnum):\n    ONE = 1\n    def size(self): return $\nthing = Kind.ONE",
    "subclass of float": "class Kind(float):\n    def size(self): return $\nthing = Kind(1)",
    "subclass of dict": "class Kind(dict): pass\nthing = Kind()\nthing.size = $",
    "subclass of array": "class Kind(np.ndarray): pass\nthing = np.zeros(1).view(Kind)\nthing.size_ = $",
    "defaultdict": "thing = collections.defaultdict(lambda: $)",
    "view of a dict": "thing = {'size': $}.values()",
    "weak reference": "kept = {$}\nthing = weakref.ref(kept)",
    "pattern": "thing = re.compile('$')",
    "module made by hand": "thing = types.ModuleType('made')\nthing.size = $",
    "masked array": "thing = np.ma.masked_greater([1.0, 50.0], $)",
    "functions in a table": "thing = pd.Series([lambda: $])",
    "global named in a query": "least = $\ndef thing(table): return table.query('x > @least')",
    "compiled closure": "thing = (lambda size: numba.njit(lambda y: size))($)",
    "compiler's options": "thing = numba.njit(fastmath=$ > 3)(smooth)",
    "compiled ufunc": "thing = numba.vectorize(lambda y: y + $)",
    "set of functions": "thing = {smooth, lambda: smooth, lambda: $}",
}
PAIRS = [
    ("math.sin", "cmath.sin"),
    ("math.sin", "np.sin"),
    ("np.log1p", "scipy.special.log1p"),
    ("lambda *y: y", "lambda y: y"),
    ("staticmethod(smooth)", "classmethod(smooth)"),
    ("[functools.partial(smooth)] * 2", "[functools.partial(smooth), functools.partial(smooth)]"),
    ("1", "True"),
    ("1", "'1'"),
    ("np.zeros(2)", "np.zeros(2, int)"),
    ("np.zeros((1, 2))", "np.zeros((2, 1))"),
]
HIDDEN_STATE = ["(size for size in [$])", "np.frompyfunc(lambda y: $, 1, 1)", "memoryview(b'$')"]


def made(source, home="__main__", file="<a cell>"):
    names = {"__name__": home}
    exec(compile(IMPORTS + source, file, "exec"), names)
    made.latest = names  # keeps alive what a weak reference points at
    return names["thing"]


@pytest.mark.parametrize("source", VARIED.values(), ids=VARIED)
def test_the_key_changes_with_the_behaviour_and_only_with_it(source):
    narrow, again, wide = (digest(made(source.replace("$", size))) for size in ("3", "3", "101"))
    assert narrow == again != wide


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_things_that_only_look_alike_have_different_keys(one, other):
    assert digest(made(f"thing = {one}")) != digest(made(f"thing = {other}"))


@pytest.mark.parametrize("source", HIDDEN_STATE)
def test_a_thing_whose_state_is_hidden_shares_no_key(source):
    narrow, wide = (digest(made(f"thing = {source}".replace("$", size))) for size in ("3", "101"))
    assert narrow != wide


@pytest.mark.parametrize("home", ["gapcast.imputers.linear", "numpy"])
def test_lambdas_of_one_published_module_have_different_keys(home):
    first, second = made("thing = [lambda y: y + 1, lambda y: y + 2]", home)
    assert digest(first) != digest(second)


def test_compiling_leaves_a_key_as_it_was():
    function = made("thing = numba.njit(lambda y: y + 1)")
    before = digest(function)
    assert function(1) == 2
    assert digest(function) == before


@pytest.mark.usefixtures("own_cache")
def test_wrapped_partials_get_their_own_scores():
    def moving_mean(y, window):
        means = pd.Series(y).rolling(window, center=True, min_periods=1).mean()
        return np.where(np.isnan(y), means.fillna(0), y)

    methods = {str(size): update_wrapper(partial(moving_mean, window=size), moving_mean) for size in (3, 101)}
    errors = benchmark(methods, against=(), series=np.sin(np.arange(300) / 10), rates=[5], runs=1).errors
    assert (errors["3"] < errors["101"] / 10).all()


EVERY_KEY = """
from gapcast.imputers import IMPUTERS
from gapcast.study.dissertation.ensembles import DESIGNS
from gapcast.study.fingerprints import fingerprint
from gapcast.study.keys import digest
from gapcast.study.series import load_series

things = [IMPUTERS, DESIGNS, load_series("sunspots"), {{"a", "b", "c"}}]
for source in {sources!r}:
    exec(source, names := {{"__name__": "__main__"}})
    things.append(names["thing"])
for thing in things:
    print(digest(thing), fingerprint(thing))
"""


@pytest.mark.slow
def test_keys_are_equal_in_another_process_and_folder_and_for_another_processor(checkout, monkeypatch):
    code = EVERY_KEY.format(sources=[IMPORTS + source.replace("$", "3") for source in VARIED.values()])
    here = checkout.python(code)
    checkout.root = checkout.root.rename(checkout.root.with_name("elsewhere"))
    checkout.edit("src/gapcast/arrays.py", "import numpy", "# a comment\nimport numpy")
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    assert checkout.python(code).splitlines() == here.splitlines()


def fingerprint_of_cell(source, monkeypatch):
    lines = (IMPORTS + source).splitlines(keepends=True)
    monkeypatch.setitem(linecache.cache, "<a cell>", (0, None, lines, "<a cell>"))  # as IPython keeps a cell
    return fingerprint(made(source))


@pytest.mark.parametrize("source", VARIED.values(), ids=VARIED)
def test_the_fingerprint_changes_with_the_behaviour_but_not_with_a_comment(source, monkeypatch):
    sources = source.replace("$", "3"), f"# a comment\n{source}".replace("$", "3"), source.replace("$", "101")
    narrow, commented, wide = (fingerprint_of_cell(each, monkeypatch) for each in sources)
    assert narrow == commented != wide


def test_the_fingerprint_ignores_the_last_bit_and_no_more():
    wave = np.append(np.sin(np.pi * np.arange(2000) / 10), np.nan)
    rounded_otherwise = np.append(np.sin(np.pi / 10 * np.arange(2000)), -np.nan)
    assert digest(wave) != digest(rounded_otherwise)
    assert fingerprint(wave) == fingerprint(rounded_otherwise)
    assert fingerprint(0.1 + 0.2) == fingerprint(np.float64(0.3)) != fingerprint(0.30001)
    others = [2 * wave, -wave, wave + 1e-4 * (np.arange(2001) == 7), np.nan_to_num(wave)]
    assert fingerprint(wave) not in map(fingerprint, others)
