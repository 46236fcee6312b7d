"""Every method on every task it serves, on generated text full of awkward characters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmosaic
from checks import check_rows, recipes
from generated import DATA

CASES = [(kind, recipe) for kind in DATA for recipe in recipes(kind.split()[0])]


def augment_and_check(kind, recipe, rows, **options):
    task = kind.split()[0]
    made = textmosaic.augment(rows, task=task, method=recipe, epochs=3, **options)
    check_rows(task, recipe, made, {str(number): row for number, row in enumerate(rows)})
    return made


@pytest.mark.parametrize(("kind", "recipe"), CASES)
@given(data=st.data())
def test_no_method_breaks_a_label(kind, recipe, data):
    augment_and_check(kind, recipe, data.draw(DATA[kind]))


@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize("length", [2, 3, 4])
@given(data=st.data())
def test_no_chain_breaks_a_label(kind, length, data):
    steps = st.lists(st.sampled_from(recipes(kind.split()[0])), min_size=length, max_size=length)
    budget = data.draw(st.none() | st.integers(1, 30))
    augment_and_check(kind, "+".join(data.draw(steps)), data.draw(DATA[kind]), max_length=budget)


@pytest.mark.parametrize(("kind", "recipe"), CASES)
@given(data=st.data())
def test_a_rate_of_zero_returns_the_input(kind, recipe, data):
    rows = data.draw(DATA[kind])
    zero = recipe.replace("0.7", "0") if "alpha" in recipe else f"{recipe}:p=0"
    made = textmosaic.augment(rows, task=kind.split()[0], method=zero, shuffle=False)
    assert [{key: row[key] for key in rows[0]} for row in made] == rows


def spanned(marked):
    """From "to |Rome|, then": every second part is an entity."""
    parts, spans = marked.split("|"), []
    for index in range(1, len(parts), 2):
        start = len("".join(parts[:index]))
        spans.append({"start": start, "end": start + len(parts[index]), "label": "X"})
    return {"text": "".join(parts), "spans": spans}


CROWDED = [
    "We saw |Lisbon|, then (|Porto|) twice",
    "trains to| Faro |run late",
    "quick北|Ada|京car 好 big",
    "Night fell。|Oslo| slept\n|Bergen| woke。Rain came",
]


@pytest.mark.parametrize("recipe", recipes("ner"))
def test_no_method_glues_a_word_onto_an_entity(recipe):
    augment_and_check("ner spans", recipe, list(map(spanned, CROWDED * 10)), lang="zh")


def test_a_space_parts_a_new_word_from_an_entity():
    rows = [spanned("|Lisbon|, then")] * 20
    made = textmosaic.augment(rows, task="ner", method="segment-shuffle:alpha=1")
    assert {row["text"] for row in made} == {"Lisbon, then", "Lisbon then ,"}


def test_an_entity_inside_a_word_gets_no_space():
    rows = [spanned("a |Paris|ian"), spanned("an |Egypt|ian")]
    made = textmosaic.augment(rows, task="ner", method="mention-replace:alpha=1", shuffle=False)
    assert [row["text"] for row in made] == ["a Egyptian", "an Parisian"]
