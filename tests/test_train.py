"""`train`, with tiny models that the tests make themselves."""
# ruff: noqa: F401, F811  (pytest finds the imported fixtures by name)

import json
import shutil
import sys
from itertools import product

import pytest

import textmosaic
from support import ROOT, SAMPLES, files_in, ner_row, overriding, write_jsonl
from trials import FILES, trial, trial_models

transformers = pytest.importorskip("transformers")
TO_LEARN = ("--epochs", 120, "--batch-size", 32, "--learning-rate", 0.01)
MADE_UP_WORDS = list(map("".join, product("bcdfghjk", repeat=3)))
PLACES = [
    ner_row(marked)
    for name in ("lisbon", "china", "paper")
    for marked in (f"the {name}/B-LOC of", f"and {name}/B-PER in/I-PER a", "of the and")
]


@pytest.fixture(scope="session")
def models(trial_models):
    """Adds a sentence encoder and a model that answers questions."""
    library = pytest.importorskip("sentence_transformers")
    bert = trial_models / "bert"
    library.SentenceTransformer(str(bert)).save(str(trial_models / "encoder"))
    answering = shutil.copytree(bert, trial_models / "answering")
    # With one layer, it learns to heed the question only by luck.
    config = transformers.AutoConfig.from_pretrained(
        bert,
        num_hidden_layers=2,
        initializer_range=0.2,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    transformers.set_seed(0)
    transformers.AutoModelForQuestionAnswering.from_config(config).save_pretrained(answering)
    return trial_models


@pytest.fixture
def train(cli, models, tmp_path):
    def run(task, data, model, *flags):
        path = write_jsonl(tmp_path / "data.jsonl", data) if isinstance(data, list) else data
        given = ("--task", task, "--model", models / model, "-o", tmp_path / "model")
        return cli("train", path, *overriding((*given, "--precision", "fp32"), *flags))

    return run


@pytest.fixture
def label(tmp_path):
    return lambda data: textmosaic.label(data, model=tmp_path / "model")


@pytest.mark.parametrize(
    ("task", "model", "head", "metric"),
    [
        ("qa", "bert", "answering", "f1"),
        ("ner", "bert", "tagging", "f1"),
        ("summarization", "t5", "summarizing", "rougeLsum"),
        ("classification", "bert", "classifying", "accuracy"),
        ("classification", "encoder", "frozen", "accuracy"),
    ],
)
def test_label_gives_the_score_that_train_reports(
    task, model, head, metric, train, label, tmp_path
):
    data = SAMPLES / FILES[task]
    flags = () if head == "frozen" else (*TO_LEARN, "--longest-output", 12)
    facts = train(task, data, model, *flags, "--eval", data, "--json").json
    assert (facts["head"], facts["scores"]["eval"][metric] > 50) == (head, True)
    rows = label(data)
    scores = textmosaic.score(data, rows, task=task)["scores"]
    assert scores == pytest.approx(facts["scores"]["eval"])
    suffixes = {path.suffix for path in (tmp_path / "model").rglob("*") if path.is_file()}
    assert suffixes == {".json", ".md", ".safetensors"}


def test_a_model_that_answers_questions_is_asked_for_each_type(train, label, tmp_path):
    result = train("ner", PLACES, "answering", *TO_LEARN, "--describe", "LOC=of", "--json")
    assert result.json["head"] == "asking"
    note = json.loads((tmp_path / "model/textmosaic-run.json").read_text())
    assert note["head"]["meanings"] == {"LOC": "of", "PER": "person"}
    assert [row["ner_tags"] for row in label(PLACES)] == [row["ner_tags"] for row in PLACES]
    [row] = label(["The Lisbon, of"])
    assert [row["text"][span["start"] : span["end"]] for span in row["spans"]] == ["Lisbon"]


def test_a_type_that_is_a_mere_code_gets_a_notice(train):
    result = train("ner", [ner_row("the lisbon/B-T7")], "answering", "--epochs", 1)
    assert "--describe 'T7=" in result.err


def test_a_class_s_name_is_an_example_of_it(train, label):
    rows = [{"text": "the", "label": "ChinaPaper"}, {"text": "of", "label": "lisbon_wood"}]
    assert train("classification", rows, "encoder").code == 0
    assert [row["label"] for row in label(["china paper", "lisbon wood"])] == [
        "ChinaPaper",
        "lisbon_wood",
    ]


@pytest.mark.parametrize(("model", "flags"), [("encoder", ()), ("bert", TO_LEARN)])
@pytest.mark.parametrize("more", [(), ("--unlabelled", SAMPLES / "classification.csv")])
def test_a_text_may_have_several_classes_or_none(model, flags, more, train, label):
    classes = {"the": ["a"], "of": ["a", "b"], "and": [], "paper": ["b"]}
    rows = [{"text": text, "label": own} for text, own in classes.items()] * 5
    steps = ("--min-steps", 120) if flags else ()
    assert train("classification", rows, model, *flags, *steps, *more).code == 0
    assert [row["label"] for row in label(list(classes))] == list(classes.values())


def test_flags_of_fine_tuning_ask_for_it(train):
    data, quick = SAMPLES / FILES["classification"], ("--epochs", 1, "--overwrite")
    implied = train("classification", data, "encoder", *quick, "--json")
    assert implied.json["head"] == "classifying"
    assert "Because of --epochs, the whole model is fine-tuned" in implied.err
    assert "less than half of the usual 160 steps" in implied.err
    named = train("classification", data, "encoder", *quick, "--head", "classifying")
    assert named.code == 0 and "Because of" not in named.err
    assert train("classification", data, "encoder", *quick, "--head", "frozen").code == 2


@pytest.mark.parametrize(
    ("flags", "is_short"),
    [
        (("--epochs", 2), True),
        (("--epochs", 30), False),
        (("--epochs", 2, "--min-steps", 1), False),
    ],
)
def test_epochs_that_give_very_few_steps_get_a_notice(flags, is_short, train):
    result = train("ner", PLACES, "bert", *flags)
    assert result.code == 0
    assert ("--epochs 2 gives less than half of the usual 120 steps" in result.err) == is_short
    assert ("usual" in result.err) == is_short


def test_rows_that_a_model_labelled_are_counted(train):
    rows = [{"text": "the " * (n + 1), "label": n % 2, "model_labelled": n < 3} for n in range(8)]
    told = train("classification", rows, "encoder").err
    assert "3 of 8 examples are marked model_labelled" in told
    checked = [{**row, "model_labelled": False} for row in rows]
    assert "model_labelled" not in train("classification", checked, "encoder", "--overwrite").err


def test_an_eval_set_calibrates_the_confidence(train, label, tmp_path):
    rows = [{"text": text, "label": text} for text in ("the", "of")]
    held_out = rows * 15 + [{"text": "the", "label": "of"}] * 10
    dev = write_jsonl(tmp_path / "dev.jsonl", held_out)
    train("classification", rows, "bert", *TO_LEARN, "--eval", dev)
    confidences = [row["confidence"] for row in label(held_out)]
    assert sum(confidences) / 40 == pytest.approx(0.75, abs=0.03)


def test_a_tiny_eval_set_leaves_the_confidence_alone(train, label, tmp_path):
    rows = [{"text": text, "label": text} for text in ("the", "of")]
    train("classification", rows, "bert", "--epochs", 1)
    alone = [row["confidence"] for row in label(rows)]
    dev = write_jsonl(tmp_path / "dev.jsonl", [{"text": "the", "label": "the"}] * 3)
    assert (
        train("classification", rows, "bert", "--epochs", 1, "--eval", dev, "--overwrite").code == 0
    )
    assert [row["confidence"] for row in label(rows)] == alone


def test_an_asking_teacher_leaves_a_tagger_that_transformers_runs(train, tmp_path):
    texts = tmp_path / "texts.txt"
    many = "".join(f"and lisbon in a {word} {word}s\n" for word in MADE_UP_WORDS[:499])
    texts.write_text(f"The China of\nthe  china OF\n{many}\nthe paper of\n")
    dev = write_jsonl(tmp_path / "dev.jsonl", [ner_row("the paper/B-LOC of")])
    flags = ("--describe", "LOC=of", "--unlabelled", texts, "--eval", dev, "--json")
    result = train("ner", PLACES, "answering", *TO_LEARN, "--min-steps", 150, *flags)
    assert (result.json["head"], result.json["unlabelled"]) == ("tagging", 500)
    assert "Left out 1 unlabelled text, since the scored" in result.err
    assert "Left out 1 repeat" in result.err
    found = transformers.pipeline("ner", str(tmp_path / "model"))("and lisbon in a")
    assert [(one["word"], one["entity"]) for one in found] == [("lisbon", "B-PER"), ("in", "I-PER")]


@pytest.mark.parametrize(("doubt", "found"), [(3, [(4, 15)]), (9, [])])
def test_a_student_learns_the_entities_that_its_teacher_nearly_found(
    doubt, found, train, label, tmp_path, monkeypatch
):
    import numpy as np

    from augment_core.models.heads.asking import AskingHead
    from augment_core.models.heads.decoding import TagScores

    def scores(self, texts):
        """In "and lisbon in a ...", O beats the tags of the person by `doubt`."""
        by_word = np.full((6, len(self.tags)), -20.0)
        by_word[:, self.tags.index("O")] = 0
        by_word[[1, 2, 3], list(map(self.tags.index, ("B-PER", "I-PER", "I-PER")))] = -doubt
        return [TagScores(by_word, None) for _ in texts]

    monkeypatch.setattr(AskingHead, "scores", scores)
    texts = [{"tokens": f"and lisbon in a {word} {word}s".split()} for word in MADE_UP_WORDS]
    flags = ("--unlabelled", write_jsonl(tmp_path / "texts.jsonl", texts), "--min-steps", 40)
    train("ner", PLACES, "answering", *flags, "--batch-size", 16, "--learning-rate", 0.01)
    [row] = label(["and lisbon in a bcd bcds"])
    assert [(span["start"], span["end"]) for span in row["spans"]] == found


def test_a_few_texts_do_not_replace_an_asking_teacher(train, tmp_path):
    (tmp_path / "texts.txt").write_text("the china of\nand lisbon in a\n")
    flags = ("--epochs", 1, "--unlabelled", tmp_path / "texts.txt", "--json")
    result = train("ner", PLACES, "answering", *flags)
    assert (result.json["head"], result.json["unlabelled"]) == ("asking", 0)
    assert "--unlabelled is not used: it has 2 texts" in result.err


def test_a_flood_of_near_repeats_counts_as_one_text(train, tmp_path):
    flood = [f"Order {number} of the paper went to China" for number in range(600)]
    pair = ["the paper of lisbon and china", "the paper of lisbon and in china"]
    (tmp_path / "texts.txt").write_text("\n".join([*flood, *pair]))
    flags = ("--epochs", 1, "--unlabelled", tmp_path / "texts.txt", "--json")
    result = train("ner", PLACES, "answering", *flags)
    assert "Left out 599 near-repeats" in result.err
    assert "--unlabelled is not used: it has 3 texts" in result.err
    assert result.json["head"] == "asking"


def test_a_large_pool_is_sampled_whatever_its_order(train, tmp_path):
    lines = [f"the paper {'of ' * number}" for number in range(30)]
    layers = []
    for order in (lines, lines[::-1]):
        (tmp_path / "texts.txt").write_text("\n".join(order))
        flags = ("--unlabelled", tmp_path / "texts.txt", "--unlabelled-sample", 10, "--overwrite")
        result = train("classification", SAMPLES / FILES["classification"], "encoder", *flags)
        assert "a sample of 10 of the 30 unlabelled texts" in result.err
        layers.append((tmp_path / "model/classifier.safetensors").read_bytes())
    assert layers[0] == layers[1]


def test_a_folder_is_replaced_whole_and_only_on_request(train, tmp_path, monkeypatch):
    train("ner", PLACES, "bert", "--epochs", 1)
    (tmp_path / "model/notes.txt").write_text("mine")
    before = files_in(tmp_path / "model")
    assert "--overwrite" in train("ner", PLACES, "bert", "--epochs", 2).err
    with monkeypatch.context() as patched:
        patched.setattr(transformers.BertTokenizer, "save_pretrained", _disk_is_full)
        assert train("ner", PLACES, "bert", "--epochs", 2, "--overwrite").code == 1
    assert files_in(tmp_path / "model") == before
    train("classification", SAMPLES / FILES["classification"], "encoder", "--overwrite")
    assert (tmp_path / "model/notes.txt").read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.jsonl", "model"]


def _disk_is_full(*arguments):
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize(
    ("task", "rows", "model", "flags", "cause"),
    [
        ("classification", [{"text": "a", "label": "x"}] * 2, "encoder", (), "only one class"),
        ("ner", [ner_row("the of")], "bert", (), "no entity"),
        ("classification", [{"body_of": 1, "label": "x"}], "encoder", (), "--column text="),
        ("ner", PLACES, ".", (), "holds no config.json"),
        ("summarization", SAMPLES / FILES["summarization"], "bert", (), "cannot be trained for"),
        ("ner", PLACES, "bert", ("--head", "asking"), "answers questions"),
        ("ner", PLACES, "bert", ("--describe", "ORG=firm"), "'LOC', 'PER'"),
        ("qa", SAMPLES / FILES["qa"], "bert", ("--unlabelled", "any"), "not for qa"),
    ],
)
def test_bad_input_is_refused_before_any_training(task, rows, model, flags, cause, train, tmp_path):
    result = train(task, rows, model, *flags)
    assert (result.code > 0, cause in result.err, "Training" in result.err) == (
        True,
        True,
        False,
    ), result.err
    assert not (tmp_path / "model").exists()


def test_a_missing_extra_is_named(train, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[train]"' in train("ner", PLACES, "bert").err


def test_a_model_s_folder_runs_no_code(train, cli, tmp_path):
    data = SAMPLES / FILES["classification"]
    train("classification", data, "encoder")
    folder, sign = tmp_path / "model", tmp_path / "ran"
    (folder / "extra.py").write_text(f"open({str(sign)!r}, 'w')\nclass Module: ...\n")
    modules = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([modules[0] | {"type": "extra.Module"}]))
    assert (cli("label", data, "--model", folder).code, sign.exists()) == (1, False)


def test_labels_stay_text_in_the_card(train, tmp_path):
    rows = [{"text": "the", "label": "<b>x</b>\n# y"}, {"text": "of", "label": "z"}]
    train("classification", rows, "encoder")
    [line] = [
        one for one in (tmp_path / "model/README.md").read_text().splitlines() if "<b>" in one
    ]
    assert line.startswith("    labels:") and "# y" in line


def test_a_corrected_export_trains_with_the_first_file(train, cli, models, tmp_path):
    data, folder = SAMPLES / "ner.conll", tmp_path / "model"
    train("ner", data, "bert", *TO_LEARN)
    review = tmp_path / "review.json"
    flags = ("--least-sure", 3, "--format", "label-studio", "-o", review)
    assert cli("label", SAMPLES / "notes", "--model", folder, *flags).code == 0
    tasks = json.loads(review.read_text())
    for task in tasks:
        task["annotations"] = [{"result": task["predictions"][0]["result"]}]
    review.write_text(json.dumps(tasks))
    flags = ("--task", "ner", "--model", models / "bert", "--epochs", 1, "--overwrite", "--json")
    assert cli("train", data, review, "-o", folder, *flags).json["examples"] == 16 + 3


def test_python_trains_a_model_that_label_takes(models):
    columns = {"text": ["the paper", "of china"], "label": ["1a", "2b"]}
    model = textmosaic.train(
        columns, task="classification", model=models / "encoder", unlabelled=["the", "of"]
    )
    assert [row["label"] for row in textmosaic.label(columns, model=model)] == columns["label"]
    assert model.facts["unlabelled"] == 2
    with pytest.raises(textmosaic.UsageError, match="`batch_size` must be a number"):
        textmosaic.train(columns, task="classification", batch_size=0)


def test_a_model_of_format_2_labels_as_it_did():
    stored = ROOT / "tests/stored_trials"
    [row] = textmosaic.label(["Ada saw Oslo"], model=stored / "saved-2/asking")
    assert [(span["start"], span["label"]) for span in row["spans"]] == [(8, "LOC")]
    [row] = textmosaic.label(["Bo left"], model=stored / "saved-2/frozen")
    assert row["label"] == "leave"


def test_guesses_weigh_less_among_near_copies_and_in_a_small_set():
    import numpy as np

    from augment_core.learning.linear import _weights_of_guesses

    weights = _weights_of_guesses(np.eye(3, dtype="float32")[[0] * 600 + [1, 2]])
    assert (weights[:600].sum(), *weights[600:]) == pytest.approx((3, 1, 1))
    assert _weights_of_guesses(np.eye(50, dtype="float32")) == pytest.approx(0.1)


def test_off_topic_texts_teach_a_frozen_classifier_nothing(models, monkeypatch):
    import numpy as np
    from safetensors.numpy import load_file

    from augment_core.models.encoder import SentenceEncoder

    def vectors(self, texts):
        """A topic is a direction, and the number after it picks a small step aside."""
        found = np.zeros((len(texts), 32), "float32")
        for vector, (topic, number) in zip(found, map(str.split, texts), strict=True):
            vector[3:] = np.random.default_rng(int(number)).normal(size=29) / 8
            vector[["cats", "dogs", "taxes"].index(topic)] = 2
        return found / np.linalg.norm(found, axis=1, keepdims=True)

    monkeypatch.setattr(SentenceEncoder, "remembered_vectors", vectors)
    rows = [
        {"text": f"{topic} {n}", "label": label}
        for label, topic in enumerate(("cats", "dogs"))
        for n in range(3)
    ]
    layers = []
    for topics in (("cats", "dogs"), ("cats", "dogs", "taxes")):
        texts = [f"{topic} {number}" for topic in topics for number in range(10, 260)]
        model = textmosaic.train(
            rows, task="classification", model=models / "encoder", unlabelled=texts
        )
        layers.append(load_file(model.folder / "classifier.safetensors")["weight"])
    assert layers[0] == pytest.approx(layers[1], abs=1e-3)


def test_a_student_takes_no_fewer_steps_than_its_teacher(train):
    flags = ("--epochs", 3, "--min-steps", 0, "--unlabelled", SAMPLES / "ner.conll", "--json")
    assert train("ner", PLACES, "bert", *flags).json["steps"] == 6


@pytest.mark.parametrize(
    ("classes", "each", "head"), [(2, 19, "frozen"), (2, 20, "classifying"), (11, 20, "frozen")]
)
def test_few_classes_with_many_examples_are_fine_tuned(classes, each, head, train):
    rows = [{"text": "the " * (n + 1), "label": n} for n in range(classes)] * each
    assert train("classification", rows, "encoder", "--json").json["head"] == head
