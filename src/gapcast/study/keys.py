"""The key of a cached trial: a hash of its arguments and of all the code that it could reach.

Where in doubt, more is hashed: a name that is only an attribute still counts as a global or a module of that name, and
a package counts whole. A needless recomputation costs time, but a missed one gives a wrong number.
"""

import ast
import copyreg
import hashlib
import pickle
import re
import sys
import threading
import uuid
import weakref
from collections.abc import Iterable, Iterator, MappingView
from functools import cache, cached_property, reduce
from importlib.metadata import packages_distributions, version
from pathlib import Path
from types import CodeType, EllipsisType, FunctionType, MappingProxyType, MethodType, ModuleType, NoneType
from typing import Any

import numpy as np

from gapcast.sources import reached, source_of, syntax_of, with_submodules
from gapcast.study import paths

NUMERICAL_LIBRARIES = ("numba", "numpy", "pandas", "scipy", "sklearn")
PLAIN = (NoneType, EllipsisType, bool, int, float, complex, str, range)
LOCKS = (type(threading.Lock()), type(threading.RLock()))
CACHED_FUNCTION = type(cache(print))
# What Python adds to a class by itself, and what tells only where it was written.
BOOKKEEPING = {"__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"}
BOOKKEEPING |= {"__annotations__", "__dataclass_fields__", "__dataclass_params__", "__orig_bases__"}
READ_NAMES_FROM_TEXT = {"eval", "exec", "globals", "query"}
BUILT_IN = 1 << 8  # the flag of a class that cannot be changed

_loaded_as = {file: file.stat().st_mtime_ns for file in Path(__file__).absolute().parents[1].rglob("*.py")}
_in_keys: set[Path] = set()


def refuse_edited_code() -> None:
    """Keys come from the files, and results from the code in memory. After an edit the two do not match."""
    for file in _in_keys:
        if file.stat().st_mtime_ns != _loaded_as[file]:
            raise RuntimeError(f"{file.name} was edited after this notebook started; restart it")


def digest(thing: Any) -> str:
    """A hash of a value, or of a function with its globals and its modules' files. Comments do not count."""
    hasher = Hasher()
    own = hasher.hash(thing)
    modules = frozenset(hasher.modules)
    return hash_of(own, hash_of_files(modules), _hash_of_versions(modules))


def hash_of(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class Hasher:
    """Hashes a thing by its parts, and collects the `modules` that they rest on."""

    def __init__(self) -> None:
        self.modules = set(NUMERICAL_LIBRARIES)
        self._callables: list[Any] = []

    def hash(self, thing: Any, within: tuple[int, ...] = ()) -> str:
        if type(thing) in PLAIN:
            return repr(thing)
        if type(thing) is bytes:
            return hashlib.sha256(thing).hexdigest()
        if id(thing) in within:
            return f"container {within.index(id(thing))}"
        if callable(thing):
            if name := _published_name(thing):
                self.modules.add(thing.__module__)
                return f"{thing.__module__}:{name}"
            # One function given twice is not two that look alike: a dict has one entry for it.
            for place, earlier in enumerate(self._callables):
                if earlier is thing:
                    return f"callable {place}"
            self._callables.append(thing)
        within = (*within, id(thing))
        if type(thing) in (set, frozenset):
            return hash_of(type(thing).__name__, *sorted(self._hash_alone(member, within) for member in thing))
        return hash_of(type(thing).__name__, *(self.hash(part, within) for part in self.parts(thing)))

    def _hash_alone(self, member: Any, within: tuple[int, ...]) -> str:
        """A set's order differs between processes, so no member's hash may depend on those before it."""
        count = len(self._callables)
        hashed = self.hash(member, within)
        del self._callables[count:]
        return hashed

    def parts(self, thing: Any) -> Iterable[Any]:
        """All that decides how a thing behaves."""
        if type(thing) in (list, tuple) or isinstance(thing, MappingView):
            return thing
        if type(thing) in (dict, MappingProxyType):
            return thing.items()
        if type(thing) is np.ndarray:
            return str(thing.dtype), thing.shape, thing.tolist() if thing.dtype.hasobject else thing.tobytes()
        match thing:
            case ModuleType() if sys.modules.get(thing.__name__) is thing:
                self.modules.update(with_submodules(thing.__name__))
                return [thing.__name__]
            case ModuleType():
                return [(name, value) for name, value in vars(thing).items() if not name.startswith("__")]
            case type():
                self.modules.add(thing.__module__)
                return type(thing), thing.__name__, thing.__bases__, self.members(thing)
            case FunctionType():
                return self._function_parts(thing)
            case CodeType():
                signature = thing.co_argcount, thing.co_posonlyargcount, thing.co_kwonlyargcount, thing.co_flags
                names = thing.co_names, thing.co_varnames, thing.co_freevars, thing.co_cellvars
                return thing.co_code, thing.co_exceptiontable, thing.co_consts, signature, names
            case MethodType():
                return thing.__func__, thing.__self__
            case staticmethod() | classmethod():
                return [thing.__func__]
            case property():
                return thing.fget, thing.fset, thing.fdel
            case cached_property():
                return [thing.func]
            case weakref.ref():
                return [thing()]
        return self._object_parts(thing)

    def members(self, kind: type) -> dict[str, Any]:
        return {name: value for name, value in vars(kind).items() if name not in BOOKKEEPING}

    def unreadable(self) -> str:
        """What stands for an object whose state is hidden, such as a generator: a key that never comes again."""
        return uuid.uuid4().hex

    def _function_parts(self, function: FunctionType) -> Iterable[Any]:
        home = function.__globals__.get("__name__", "")  # `functools.wraps` overwrites __module__, but not this
        names = [] if is_published(home) else sorted(_names(function.__code__))
        self.modules.add(home)
        self.modules.update(module for name in names for module in with_submodules(name))  # any may be imported inside
        outside = {name: function.__globals__[name] for name in names if name in function.__globals__}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        defaults = function.__defaults__, function.__kwdefaults__
        return function.__name__, function.__code__, outside, cells, defaults, vars(function)

    def _object_parts(self, thing: Any) -> Iterable[Any]:
        kind = type(thing)
        if kind in LOCKS:
            return []
        if kind is CACHED_FUNCTION:
            return [vars(thing)]
        if kind.__module__.startswith("numba.") and hasattr(thing, "py_func"):  # its pickle differs in each process
            fixed_types = [] if getattr(thing, "_can_compile", True) else thing.nopython_signatures
            return thing.py_func, thing.targetoptions, repr(thing.locals), repr(fixed_types)
        if kind.__module__.startswith("numba.") and hasattr(thing, "_reduce_states"):  # a ufunc, or its like
            return kind, thing._reduce_states()
        try:
            recipe = copyreg.dispatch_table[kind](thing) if kind in copyreg.dispatch_table else thing.__reduce_ex__(4)
            if isinstance(recipe, str):
                pickle.dumps(thing)  # raises unless that name leads to it
        except Exception:  # each class refuses pickling in its own way
            return [self.unreadable()]
        if isinstance(recipe, str):  # a mere name, as of a function written in C
            home = getattr(thing, "__module__", None) or ""
            self.modules.add(home)
            return kind, home, recipe
        rebuilding = [list(part) if isinstance(part, Iterator) else part for part in recipe]
        # A class of the reader's own may leave some of its state out of its pickle.
        return rebuilding if is_published(kind.__module__) else [kind, object.__getstate__(thing), *rebuilding]


def is_published(module: str) -> bool:
    """Whether it is gapcast's or a library's, so that its files or its version say all about what it defines."""
    top = module.split(".")[0]
    library = top in sys.stdlib_module_names or (top in _distributions() and not source_of(top))
    return (top == "gapcast" or library) and top != "__main__"


def _published_name(thing: Any) -> str | None:
    """The name under which a published module holds this very thing. A wrapper only borrows such a name."""
    module = getattr(thing, "__module__", None)
    if not isinstance(module, str) or not is_published(module):
        return None
    if isinstance(thing, FunctionType) and not is_published(thing.__globals__.get("__name__", "")):
        return None
    if isinstance(thing, type) and thing.__flags__ & BUILT_IN:
        return thing.__qualname__
    for name in (getattr(thing, "__name__", ""), getattr(thing, "__qualname__", "")):
        if reduce(lambda holder, step: getattr(holder, step, None), name.split("."), sys.modules.get(module)) is thing:
            return name
    return None


def _names(code: CodeType) -> set[str]:
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= _names(constant)
        elif isinstance(constant, str) and READ_NAMES_FROM_TEXT.intersection(code.co_names):
            names.update(re.findall(r"\w+", constant))
    return names


@cache
def hash_of_files(modules: frozenset[str]) -> str:
    """Of the editable files that these modules reach."""
    return hash_of(*sorted(f"{module} {_hash_of_file(file)}" for module, file in _reached(modules).items() if file))


@cache
def _hash_of_file(file: Path) -> str:
    """Of its code, without comments and docstrings. From now on make and `refuse_edited_code` watch the file."""
    _in_keys.add(paths.used(file))
    _loaded_as.setdefault(file, file.stat().st_mtime_ns)
    if file.suffix != ".py":
        return hashlib.sha256(file.read_bytes()).hexdigest()
    return hash_of(syntax_of(ast.parse(file.read_bytes())))


@cache
def _hash_of_versions(modules: frozenset[str]) -> str:
    installed = {module.split(".")[0] for module, file in _reached(modules).items() if not file}
    libraries = {library for top in installed for library in _distributions().get(top, [])}
    return hash_of(str(sys.version_info[:2]), *sorted(f"{library} {_version(library)}" for library in libraries))


_distributions = cache(packages_distributions)
_reached = cache(reached)
_version = cache(version)
