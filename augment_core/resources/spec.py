"""What a resource is, and the one door through which all are prepared."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar, cast

from augment_core.base.progress import Notify, Progress
from augment_core.corpus.store import Corpus
from augment_core.settings import Settings
from augment_core.tasks import TASKS, Task


class Resource:
    """A table that is built once, before workers start. It must survive pickling.

    A subclass builds it in `__init__(self, supplies, **options)`, where the options are those of
    the step that `options` names. A method lists the class among its `needs`.
    """

    options: ClassVar[tuple[str, ...]] = ()

    def fingerprint(self) -> dict[str, Any]:
        """What decides the table besides the corpus and the settings, such as a file's hash.

        It enters the manifest, and so the run's signature. A hash's key ends in `_sha256`.
        Where several resources use one key, their values go into one list.
        """
        return {}


R = TypeVar("R", bound=Resource)


@dataclass(frozen=True)
class Supplies:
    """What resources are built from. Each is built once, however many steps need it."""

    corpus: Corpus
    settings: Settings
    needed: Collection[type[Resource]]  # by any step of the recipe
    notify: Notify
    progress: Progress
    workers: int | None
    for_preview: bool  # only a few rows will be made, and each must say where its text came from
    built: dict[tuple[Any, ...], Resource] = field(default_factory=dict)

    @property
    def task(self) -> Task:
        return TASKS[self.settings.task]

    def get(self, kind: type[R], step_options: Mapping[str, Any] = {}) -> R:
        options = {name: step_options[name] for name in kind.options}
        key = (kind, *options.values())
        if key not in self.built:
            self.built[key] = cast(Callable[..., Resource], kind)(self, **options)
        return cast(R, self.built[key])
