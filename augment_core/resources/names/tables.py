"""The tables of names that mention-replace and new-names draw from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from augment_core.base.errors import plural
from augment_core.models.cache import key_of
from augment_core.resources.foreign import note_language
from augment_core.resources.inventory import Mentions
from augment_core.resources.names.files import Lists, match_type, read_names, save_names
from augment_core.resources.names.growing import Grower
from augment_core.resources.spec import Resource, Supplies
from augment_core.resources.spelling import in_case_of, spelling_of, uncapitalised, usual_case
from augment_core.resources.written.checks import by_reason
from augment_core.rows.draws import Draws
from augment_core.rows.example import MODEL_WRITTEN, Example, Segment
from augment_core.rows.plan import Entity, whole


class NameLists(Resource):
    """Names besides the data's own mentions, and the types that a step may replace."""

    marks = 0  # for the rows that get one of its names
    keeps_capitals = True

    def __init__(
        self, supplies: Supplies, lists: Mapping[int | None, Lists], types: Collection[str]
    ) -> None:
        """`lists` are by the rows' --match key. Those under None serve every row."""
        self.types = frozenset(types)
        self._corpus = supplies.corpus
        self._lists: dict[int | None, Lists] = {}
        self._fingerprint: dict[str, Any] = {}
        if not any(lists.values()):
            return
        self._mentions = supplies.get(Mentions)
        self._spelling = spelling = spelling_of(supplies.corpus)
        self._usual = {kind: usual_case(self._mentions.texts_of(kind)) for kind in self.types}
        for key, by_type in lists.items():
            self._lists[key] = {t: list(filter(spelling.units, by_type[t])) for t in by_type}

    def draw(self, example: Example, entity: Segment, draws: Draws) -> str | None:
        """One of the type's names, or None where it is the turn of the data's own mentions."""
        key = None if None in self._lists else self._corpus.match_key(example.sources[0])
        if not (names := self._lists.get(key, {}).get(entity.label or "")):
            return None
        current = self._spelling.plain(example.text[entity.start : entity.end]).casefold()
        index = draws.below(len(names) + self._mentions.count_others(example, entity))
        if index >= len(names):
            return None
        if names[index].casefold() == current:
            index -= 1
        return names[index] if names[index].casefold() != current else None

    def written(self, name: str, example: Example, entity: Segment) -> Entity:
        """The name as the data would have it in that entity's place."""
        assert entity.label is not None
        spelling = self._spelling
        mention = spelling.plain(example.text[entity.start : entity.end])
        usual = self._usual[entity.label]
        if not self.keeps_capitals and (
            usual == "lower" or (usual == "mixed" and mention.islower())
        ):
            name = uncapitalised(name)
        styled = in_case_of(name, mention.strip(), usual, example.text)
        # Some labels take in a space, which would be gone from the text along with them.
        before, after = "", ""
        if mention.strip():
            before, _, after = mention.partition(mention.strip())
        units = spelling.units(before + spelling.cased(styled) + after, is_name=True)
        return Entity([whole(Example(units, (), (), self.marks))], entity.label)

    def fingerprint(self) -> dict[str, Any]:
        return self._fingerprint


class ListedNames(NameLists):
    options = ("names", "types")

    def __init__(self, supplies: Supplies, names: str, types: str) -> None:
        lists = read_names(names, supplies) if names else {}
        super().__init__(supplies, {None: lists}, _chosen_types(supplies, types))
        if lists:
            self._fingerprint = {"names_sha256": [key_of(lists)]}


class GrownNames(NameLists):
    options = ("k", "model", "types", "save")
    marks = MODEL_WRITTEN
    keeps_capitals = False  # models put them on any word in a list

    def __init__(self, supplies: Supplies, k: int, model: str, types: str, save: str) -> None:
        note_language(supplies)
        corpus, chosen = supplies.corpus, _chosen_types(supplies, types)
        groups: dict[int, list[int]] = defaultdict(list)
        for position in range(len(corpus)):
            groups[corpus.match_key(position)].append(position)
        grower = Grower(supplies, model)
        grown = {
            key: grower.grow(map(corpus.__getitem__, positions), chosen, k)
            for key, positions in groups.items()
        }
        super().__init__(supplies, {key: one.lists for key, one in grown.items()}, chosen)

        together: Lists = {}
        for one in grown.values():
            for kind in one.lists:
                together[kind] = list(
                    dict.fromkeys([*together.get(kind, ()), *one.best_first[kind]])
                )
        if save:
            save_names({kind: self._as_used(kind, together[kind]) for kind in together}, save)
        rejected = sum((Counter(one.rejected) for one in grown.values()), Counter[str]())
        facts = {
            "method": "new-names",
            "model": grower.identity,
            "accepted": sum(map(len, together.values())),
            "rejected": dict(sorted(rejected.items())),
        }
        digest = key_of([one.lists for one in grown.values()])
        self._fingerprint = {"model_steps": [facts], "names_sha256": [digest]}
        in_sample = set(filter(supplies.get(Mentions).texts_of, chosen))
        supplies.notify(_summary(facts, len(together), sorted(in_sample - set(together)), save))

    def _as_used(self, kind: str, names: list[str]) -> list[str]:
        """Names that are read back from a file keep their capitals."""
        return list(map(uncapitalised, names)) if self._usual[kind] == "lower" else names


def _chosen_types(supplies: Supplies, types: str) -> Collection[str]:
    real = supplies.corpus.labels
    return (
        {match_type(kind.strip(), real, "types=") for kind in types.split("|")} if types else real
    )


def _summary(facts: dict[str, Any], type_count: int, without: list[str], save: str) -> str:
    names, types = plural(facts["accepted"], "name"), plural(type_count, "type")
    lines = [f"new-names: {facts['model']} added {names} to {types}."]
    if save:
        lines.append(f"They are saved in {save}.")
    if facts["rejected"]:
        lines.append(f"Rejected: {by_reason(facts['rejected'])}.")
    if without:
        lines.append(f"Only the data's own mentions are used for: {', '.join(map(repr, without))}.")
    return " ".join(lines)
