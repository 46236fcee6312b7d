"""Users' own methods: `@textmosaic.method`, and the files and modules that --plugin loads."""

import hashlib
import importlib
import inspect
import marshal
import math
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from augment_core.draws import Draws
from augment_core.errors import TextmosaicError, UsageError
from augment_core.example import Example
from augment_core.methods import METHODS
from augment_core.methods.options import RATE, Option
from augment_core.methods.spec import Context, Method
from augment_core.methods.user_function import plan_with
from augment_core.plan import Plan
from augment_core.resources.sentences import SentencesOnDemand
from augment_core.resources.words import EditableWords

F = TypeVar("F", bound=Callable[..., Any])

_FILE_MODULE = "textmosaic_plugin_"
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# An option is read as the type of its default.
_OPTION_FOR_TYPE = {
    bool: Option(
        lambda text: _TRUTH.get(text.lower()), lambda value: value is not None, "true or false"
    ),
    int: Option(int, lambda value: True, "a whole number"),
    float: Option(float, math.isfinite, "a number"),
    str: Option(str, lambda value: True, "text"),
    type(None): Option(str, lambda value: True, "text"),
}

_registered: dict[str, Method] = {}


def method(function: F) -> F:
    """Make a function a method, which any recipe can then name.

    It is called as `function(example, draws, **options)` and returns pairs of one of
    `example.words` or `example.sentences` and the text to put in its place. An empty text deletes.
    """
    if not inspect.isfunction(function) or not function.__name__.isidentifier():
        raise UsageError(f"A method must be a function with a name, not {function!r}.")
    name = method_name(function)
    if name in METHODS:
        raise UsageError(f"{name} is a built-in method. Give your function another name.")
    runner = _Runner(function)
    _registered[name] = Method(
        name,
        runner,
        "alters",
        (EditableWords, SentencesOnDemand),
        options={key: _option(name, key, value) for key, value in runner.__kwdefaults__.items()},
        source_sha256=_source_digest(function),
    )
    return function


def method_name(function: Callable[..., Any]) -> str:
    return function.__name__.lower().replace("_", "-")


def available_methods(plugins: Iterable[str] = ()) -> Mapping[str, Method]:
    """The built-in methods and the user's, after loading these files and modules."""
    for plugin in plugins:
        _load(plugin)
    return METHODS | _registered


class _Runner:
    """Stands for the user's function where the engine expects one of its own."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._name = function, method_name(function)
        self.__doc__ = function.__doc__
        parameters = list(inspect.signature(function).parameters.values())
        if len(parameters) < 2 or any(one.default is one.empty for one in parameters[2:]):
            raise UsageError(
                f"The method {self._name} must take (example, draws), and then only options "
                "that have defaults."
            )
        self.__kwdefaults__ = {one.name: one.default for one in parameters[2:]}

    def __call__(
        self, example: Example, draws: Draws, context: Context, /, **options: Any
    ) -> Plan | None:
        return plan_with(self._name, self._function, example, draws, context, options)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker that was not forked cannot import a plugin's file by name, so it loads it.
        if self._function.__module__.startswith(_FILE_MODULE):
            return _runner_from_file, (self._function.__code__.co_filename, self._name)
        return _Runner, (self._function,)


def _runner_from_file(path: str, name: str) -> Callable[..., Any]:
    return available_methods([path])[name].function


def _option(name: str, key: str, default: Any) -> Option:
    if key in ("p", "until") or key != key.lower():
        raise UsageError(
            f"The method {name} cannot have the option {key}: every step has p and until "
            "already, and names are in lower case."
        )
    if type(default) not in _OPTION_FOR_TYPE:
        raise UsageError(f"In the method {name}, give {key} a number, text or bool as its default.")
    return RATE if key == "alpha" else _OPTION_FOR_TYPE[type(default)]


def _source_digest(function: Callable[..., Any]) -> str:
    """Of the function's whole file, since it may call others there. A notebook has no file."""
    try:
        source = Path(function.__code__.co_filename).read_bytes()
    except OSError:
        source = marshal.dumps(function.__code__.replace(co_filename="", co_firstlineno=1))
    return hashlib.sha256(source).hexdigest()


def _load(plugin: str) -> None:
    path = Path(plugin)
    try:
        if path.suffix == ".py" or path.is_file():
            _run_file(path.resolve())
        else:
            importlib.import_module(plugin)
    except TextmosaicError:
        raise
    except Exception as error:
        raise UsageError(
            f"--plugin {plugin} cannot be loaded: {type(error).__name__}: {error}. "
            "Give the path of a Python file, or the name of an installed module."
        ) from error


def _run_file(path: Path) -> None:
    source = path.read_bytes()
    name = _FILE_MODULE + hashlib.sha256(bytes(path)).hexdigest()[:12]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(source, path, "exec"), vars(module))
