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

from augment_core.base.errors import Option, TextmosaicError, UsageError
from augment_core.methods import METHODS
from augment_core.methods.options import StepOption
from augment_core.methods.spec import Context, Method
from augment_core.methods.user_function import place_in, plan_with
from augment_core.resources.sentences import SentencesOnDemand
from augment_core.resources.words import EditableWords
from augment_core.rows.draws import Draws
from augment_core.rows.example import Example
from augment_core.rows.plan import Plan

F = TypeVar("F", bound=Callable[..., Any])

_FILE_MODULE = "textmosaic_plugin_"
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise ValueError(text)
    return _TRUTH[text.lower()]


def _any_value(value: object) -> bool:
    return True


# An option is read as the type of its default. No lambdas, since a worker may need them pickled.
_OPTION_FOR_TYPE = {
    bool: StepOption(_truth, _any_value, "true or false"),
    int: StepOption(int, _any_value, "a whole number"),
    float: StepOption(float, math.isfinite, "a number"),
    str: StepOption(str, _any_value, "text"),
    type(None): StepOption(str, _any_value, "text"),
}

# By name. Those of a plugin's file are kept apart, so that they serve only the run that names it.
_registered: dict[str, Method] = {}
_FILES_METHODS = "__textmosaic_methods__"


def method(function: F) -> F:
    """Make a function a method, which any recipe can then name.

    It is called as `function(example, draws, **options)` and returns pairs of one of
    `example.words` or `example.sentences` and the text to put in its place. An empty text deletes.
    """
    home = sys.modules.get(getattr(function, "__module__", ""))
    register(function, getattr(home, _FILES_METHODS, _registered))
    return function


def register(function: Callable[..., Any], table: dict[str, Method] = _registered) -> str:
    """Enter the function as a method, and give the name that recipes know it by."""
    if not inspect.isfunction(function) or not function.__name__.isidentifier():
        raise UsageError(f"A method must be a function with a name, not {function!r}.")
    name = _name_of(function)
    if name in METHODS:
        raise UsageError(f"{name} is a built-in method. Give your function another name.")
    runner = _Runner(function)
    # alpha is the rate that the built-in methods share.
    options = {key: value for key, value in runner.__kwdefaults__.items() if key != "alpha"}
    table[name] = Method(
        name,
        runner,
        "alters",
        (EditableWords, SentencesOnDemand),
        options={key: _option(name, key, value) for key, value in options.items()},
        source_sha256=_source_digest(function),
    )
    return name


def _name_of(function: Callable[..., Any]) -> str:
    return function.__name__.lower().replace("_", "-")


def available_methods(plugins: Iterable[str] = ()) -> Mapping[str, Method]:
    """The built-in methods and the user's, after loading these files and modules."""
    from_files: dict[str, Method] = {}
    for plugin in dict.fromkeys(plugins):
        loaded = _load(plugin)
        if twice := loaded.keys() & from_files.keys():
            raise UsageError(f"Two plugins define the method {min(twice)}. Rename one.")
        from_files |= loaded
        if not (loaded or _registered):
            raise UsageError(
                Option("--plugin", plugin),
                " defines no method. Put @textmosaic.method above the function.",
            )
    return METHODS | _registered | from_files


class _Runner:
    """Stands for the user's function where the engine expects one of its own."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._name = function, _name_of(function)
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
        home = sys.modules.get(self._function.__module__)
        if home and hasattr(home, _FILES_METHODS):
            return _runner_from_file, (home.__file__, self._name)
        return _Runner, (self._function,)


def _runner_from_file(path: str, name: str) -> Callable[..., Any]:
    return available_methods([path])[name].function


def _option(name: str, key: str, default: Any) -> StepOption:
    if key in ("p", "until") or key != key.lower():
        raise UsageError(
            f"The method {name} cannot have the option {key}: every step has p and until "
            "already, and names are in lower case."
        )
    if type(default) not in _OPTION_FOR_TYPE:
        raise UsageError(f"In the method {name}, give {key} a number, text or bool as its default.")
    return _OPTION_FOR_TYPE[type(default)]


def _source_digest(function: Callable[..., Any]) -> str:
    """Of the function's whole file, since it may call others there. A notebook has no file."""
    code = inspect.unwrap(function).__code__
    try:
        source = Path(code.co_filename).read_bytes()
    except OSError:
        source = marshal.dumps(code.replace(co_filename="", co_firstlineno=1))
    return hashlib.sha256(source).hexdigest()


def _load(plugin: str) -> dict[str, Method]:
    """The methods of a file. Those of a module register themselves, as on any import."""
    path = Path(plugin)
    is_file = path.suffix == ".py" or path.is_file()
    # As when Python runs it, a file can import its neighbours, and a module may be in this folder.
    folder = str(path.resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        if is_file:
            return _run_file(path.resolve())
        importlib.import_module(plugin)
    except (TextmosaicError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        place = place_in(str(path.resolve()), error)
        raise UsageError(
            Option("--plugin", plugin),
            f" cannot be loaded: {type(error).__name__}: {error}{place}. "
            "It must be a Python file that runs, or the name of a module.",
        ) from error
    return {}


def _run_file(path: Path) -> dict[str, Method]:
    source = path.read_bytes()
    name = _FILE_MODULE + hashlib.sha256(bytes(path)).hexdigest()[:12]
    methods: dict[str, Method] = {}
    module = sys.modules[name] = ModuleType(name)
    vars(module).update({"__file__": str(path), _FILES_METHODS: methods})
    exec(compile(source, path, "exec"), vars(module))
    return methods
