"""Users' own methods."""

import json
import pickle
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmosaic
from augment_core.methods import plugins
from checks import check_rows
from generated import DATA
from support import SAMPLES, ner_row, qa_row, run_process

SHOUT = '''
import textmosaic

@textmosaic.method
def shout_out(example, draws, *, alpha=0.5, times=1, mark="", loud=True):
    """Shout."""
    case = str.upper if loud else str.lower
    return [(w, case(w.text) * times + mark) for w in example.words if draws.chance(alpha)]
'''
NER = ("augment", SAMPLES / "ner.conll", "--task", "ner")
SHOUTING = (*NER, "--plugin", "mine.py", "--method", "shout-out")
NEW_TEXTS = ["", "", " ", "\n", "two words", "x", "北京", "-", "\u0301", " pad ", "a\tb", "[MASK]"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(SHOUT)
    with mock.patch.dict(plugins._registered):
        yield


def made_by(function, row, task, **options):
    [made] = textmosaic.augment([row], task=task, method=function, **options)
    return made


def wreck_words(example, draws):
    return [(word, draws.pick(NEW_TEXTS)) for word in example.words if draws.chance(0.8)]


def wreck_sentences(example, draws):
    return [(one, draws.pick(NEW_TEXTS)) for one in example.sentences if draws.chance(0.8)]


@pytest.mark.parametrize("function", [wreck_words, wreck_sentences])
@pytest.mark.parametrize("kind", [kind for kind in DATA if kind != "summarization"])
@given(data=st.data())
def test_a_hostile_method_breaks_no_label(kind, function, data):
    rows, task = data.draw(DATA[kind]), kind.split()[0]
    made = textmosaic.augment(rows, task=task, method=function, epochs=4, offsets="chars")
    check_rows(task, "own", made, {str(number): row for number, row in enumerate(rows)})
    new = {token for row in made for token in row.get("tokens", ())}
    new -= {token for row in rows for token in row.get("tokens", ())}
    assert all(token.split() == [token] for token in new)


def test_words_are_replaced_inserted_and_deleted_around_entities():
    def edit(example, draws):
        new = {"met": "ran into", "in": "", "today": "today too"}
        for word in example.words:
            yield word, new[word.text]

    made = made_by(edit, ner_row("Ada/B-PER met Bob/B-PER in Rome/B-LOC today"), "ner")
    expected = ner_row("Ada/B-PER ran into Bob/B-PER Rome/B-LOC today too")
    assert {key: made[key] for key in expected} == expected


def test_only_unprotected_sentences_and_words_are_offered():
    seen = {}

    def look(example, draws):
        seen.update(words=[word.text for word in example.words], text=example.text)
        return [(sentence, "Hm.") for sentence in example.sentences]

    context = "Rain fell. Ada left. Not so. Done."
    made = made_by(look, qa_row(1, context, "Ada"), "qa", protect="negations")
    assert seen == {"words": ["Rain", "fell", "left", "so", "Done"], "text": context}
    assert (made["context"], made["answers"]["answer_start"]) == ("Hm. Ada left. Not so. Hm.", [4])


def test_options_are_read_as_their_defaults_types(cli):
    Path("a.csv").write_text("text,label\nGood Day,a\n")
    flags = ("augment", "a.csv", "--task", "classification", "--plugin", "mine.py", "--method")
    [row] = cli(*flags, "shout_out:alpha=1,times=2,mark=!,loud=false").rows
    assert row["text"] == "goodgood! dayday!"
    assert "a whole number" in cli(*flags, "shout-out:times=1.5").err
    assert "Did you mean 'times'?" in cli(*flags, "shout-out:time=1").err


def test_methods_lists_a_plugins_methods_and_no_later_run_keeps_them(cli):
    listed = {one["name"]: one for one in cli("methods", "--plugin", "mine.py", "--json").json}
    assert listed["shout-out"]["summary"] == "Shout."
    assert listed["shout-out"]["tasks"] == ["qa", "ner", "classification"]
    assert "Unknown method" in cli(*NER, "--method", "shout-out").err


def test_workers_modules_and_the_api_give_the_same_rows(cli):
    expected = cli(*SHOUTING, "--epochs", 3).rows
    assert cli(*SHOUTING, "--epochs", 3, "--workers", 2).rows == expected
    as_module = (*NER, "--plugin", "mine", "--method", "shout-out", "--epochs", 3)
    assert run_process(*as_module, env={"PYTHONSAFEPATH": "1"}).rows == expected
    options = {"task": "ner", "method": "shout-out", "plugins": [Path("mine.py")]}
    assert textmosaic.augment(NER[1], epochs=3, **options) == expected


def test_a_plugins_method_reaches_a_process_that_was_not_forked():
    data = textmosaic.EpochDataset(NER[1], task="ner", method="shout-out", plugins="mine.py")
    code = "import json, pickle, sys; print(json.dumps(list(pickle.load(sys.stdin.buffer))))"
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(data))
    assert json.loads(printed) == list(data)


def test_a_plugin_may_import_its_neighbour(cli):
    Path("own").mkdir()
    Path("own/neighbour_of_a_plugin.py").write_text("")
    Path("own/mine.py").write_text(f"import neighbour_of_a_plugin\n{SHOUT}")
    assert cli(*NER, "--plugin", "own/mine.py", "--method", "shout-out").code == 0


def test_an_edited_plugin_makes_another_run(cli):
    assert cli(*SHOUTING, "-o", "out/").code == cli(*SHOUTING, "-o", "out/").code == 0
    Path("mine.py").write_text(SHOUT.replace("upper", "title"))
    assert "--overwrite" in cli(*SHOUTING, "-o", "out/").err
    repeated = cli("augment", NER[1], "--config", "out", "--plugin", "mine.py", "-q")
    assert "another hash for the plugins" in repeated.err


def test_a_manifest_never_loads_a_plugin(cli):
    Path("mine.py").write_text(f"{SHOUT}\nopen('loaded', 'w').close()")
    expected = cli(*SHOUTING).rows
    cli(*SHOUTING, "-o", "out/")
    Path("loaded").unlink()
    for command in ("augment", "preview"):
        result = cli(command, "--config", "out")
        assert (result.code, "--plugin mine.py" in result.err) == (2, True)
    assert not Path("loaded").exists()
    assert cli("augment", NER[1], "--config", "out", "--plugin", "mine.py").rows == expected


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 / 0", "ZeroDivisionError: division by zero"),
        ("raise SystemExit", "SystemExit"),
        ("return example.text", "return pairs"),
        ("return [(example.words[0], None)]", "return pairs"),
        ("return [('Ada', 'Bob')]", "not one of this example's words"),
        ("return [(example.words[0], 'a'), (example.words[0], 'b')]", "overlap"),
    ],
)
def test_a_failing_method_is_named_with_the_example(body, cause, workers, cli):
    Path("mine.py").write_text(SHOUT.replace("    case =", f"    {body}\n    case ="))
    result = cli(*SHOUTING, "--no-shuffle", "--epochs", 2, "--workers", workers, "-o", "out/")
    assert result.code == 1
    assert "The method shout-out failed on the example with id '0'" in result.err
    assert cause in result.err


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:", "SyntaxError"),
        ("\nimport nothing_of_this_name", "mine.py, line 2"),
        ("raise SystemExit", "cannot be loaded"),
        (SHOUT.replace("@textmosaic.method", ""), "defines no method"),
        (SHOUT.replace("shout_out", "mosaic"), "built-in"),
        (SHOUT.replace("times=1", "times"), "have defaults"),
        (SHOUT.replace("times=1", "p=1"), "option p"),
    ],
)
def test_a_plugin_that_cannot_work_is_refused(source, message, cli):
    Path("mine.py").write_text(source)
    result = cli(*SHOUTING)
    assert (result.code, message in result.err) == (2, True), result.err


def test_two_plugins_cannot_share_a_name(cli):
    Path("other.py").write_text(SHOUT)
    assert "Two plugins" in cli(*SHOUTING, "--plugin", "other.py").err


def say_label(example, draws):
    return [(example.words[0], f"{example.label!r} {example.labels!r}")]


@pytest.mark.parametrize(
    ("label", "names", "seen"),
    [
        ("spam", (), "'spam' ['spam']"),
        (1, ("ham", "spam"), "1 ['spam']"),
        (["spam", "ad"], (), "['spam', 'ad'] ['spam', 'ad']"),
    ],
)
def test_a_method_sees_the_label(label, names, seen):
    row = {"text": "Word", "label": label}
    assert made_by(say_label, row, "classification", labels=names)["text"] == seen


def test_each_example_has_its_own_label_and_other_tasks_have_none():
    rows = [{"text": "Word", "label": number} for number in range(9)]
    for row in textmosaic.augment(rows, task="classification", method=say_label, sample=5):
        assert row["text"].startswith(f"{row['label']} ")
    assert made_by(say_label, qa_row(1, "Word and x.", "x"), "qa")["context"] == "None [] and x."
