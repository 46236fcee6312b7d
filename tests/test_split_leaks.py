"""What `split` keeps together, and that it never leaves the sets of two splits side by side."""

import unicodedata

import pytest

import textmosaic
from support import files_in, read_jsonl, write_jsonl


def visits(**columns):
    return [
        {"text": f"Visit {at} went well", "label": "ab"[at % 2]}
        | {name: value_of(at) for name, value_of in columns.items()}
        for at in range(40)
    ]


@pytest.fixture
def split(cli, tmp_path):
    """The notices, and the rows of train and of dev."""

    def run(source, *flags, task="classification"):
        if isinstance(source, list):
            source = write_jsonl(tmp_path / "all.jsonl", source)
        folder = tmp_path / "sets"
        result = cli("split", source, *flags, "--task", task, "-o", folder, "--overwrite")
        assert result.code == 0, result.err
        return result.err, *(read_jsonl(folder / f"{part}.jsonl") for part in ("train", "dev"))

    return run


def shared(train, dev, key):
    return set(map(key, train)) & set(map(key, dev))


def number(row):
    return int(row["text"].split()[1])


def test_ids_count_as_they_were_given(split):
    rows = visits(id=lambda at: f"ward{at // 4}")
    assert "--group id" in split(rows)[0]
    notes, train, dev = split(rows, "--group", "id")
    assert (shared(train, dev, lambda row: number(row) // 4), len(dev)) == (set(), 8)
    assert "--group id" not in notes


def test_an_id_column_that_is_not_the_rows_id(split):
    rows = visits(key=str, id=lambda at: at // 4)
    _, train, dev = split(rows, "--column", "id=key", "--group", "id")
    assert not shared(train, dev, lambda row: number(row) // 4)


def test_every_group_holds(split):
    rows = visits(nurse=lambda at: at // 2, day=lambda at: at % 20)
    _, train, dev = split(rows, "--group", "nurse", "--group", "day")
    assert not shared(train, dev, lambda row: row["nurse"])
    assert not shared(train, dev, lambda row: row["day"])
    made = textmosaic.split(rows, task="classification", group=["nurse", "day"])
    assert made == {"train": train, "dev": dev}


@pytest.mark.parametrize(
    "spell",
    [
        lambda at: f"Clinic {at // 4}".upper() if at % 2 else f" clinic  {at // 4}",
        lambda at: [f"only {at}", f"clinic {at // 4}"],
    ],
)
def test_a_groups_value_counts_in_any_spelling_and_in_a_list(spell, split):
    _, train, dev = split(visits(site=spell), "--group", "site")
    assert not shared(train, dev, lambda row: number(row) // 4)


def test_a_text_in_two_unicode_forms_stays_together(split):
    rows = visits(
        text=lambda at: unicodedata.normalize(["NFC", "NFD"][at % 2], f"Zo\u00eb {at // 2} came")
    )
    assert not shared(*split(rows)[1:], number)


def test_a_seed_keeps_its_sets_unless_they_leak(split):
    def dev_ids(second_text, seed):
        rows = visits()
        rows[2]["text"] = second_text
        return {row["id"] for row in split(rows, "--seed", seed)[2]}

    leaks = []
    for seed in range(8):
        unrelated, twins = dev_ids("Another", seed), dev_ids("Visit 0 wentwell", seed)
        leaks.append(len(unrelated & {"0", "2"}) == 1)
        assert (twins != unrelated, len(twins & {"0", "2"}) % 2) == (leaks[-1], 0)
    assert set(leaks) == {True, False}


def test_variants_stay_with_each_other_and_with_their_source(split, tmp_path):
    rows = visits(visit=int)
    variants = textmosaic.augment(
        rows, task="classification", method="rs:alpha=0.5", epochs=3, keep="visit"
    )
    sources = write_jsonl(tmp_path / "sources.jsonl", rows)
    notes, train, dev = split(sources, write_jsonl(tmp_path / "variants.jsonl", variants))
    assert not shared(train, dev, lambda row: row["visit"])
    assert "split first" in notes


def test_the_chunks_of_a_document_stay_together(split):
    rows = [
        {"tokens": [f"{at}w{word}" for word in range(12)], "ner_tags": ["B-X"] + ["O"] * 11}
        for at in range(10)
    ]
    with pytest.warns(textmosaic.TextmosaicWarning):
        chunks = textmosaic.augment(rows, task="ner", method="none", chunk=3)
    _, train, dev = split(chunks, task="ner")
    assert (shared(train, dev, lambda row: row["tokens"][0][0]), len(dev)) == (set(), 8)


def test_an_earlier_splits_train_set_splits_like_any_file(split):
    rows = visits(id=lambda at: f"ward:{at + 1}")
    notes, *again = split([row | {"source_ids": [row["id"]]} for row in rows])
    assert (again, "source" in notes) == (list(split(rows)[1:]), False)


def test_the_paragraphs_of_an_article(split):
    rows = [
        {
            "title": f"Town {at // 4}",
            "context": f"Street {at}",
            "question": "?",
            "answer": "Street",
            "answer_start": 0,
        }
        for at in range(40)
    ]
    assert "--group title" in split(rows, task="qa")[0]
    notes, train, dev = split(rows, "--group", "title", task="qa")
    assert (shared(train, dev, lambda row: row["title"]), "--group" in notes) == (set(), False)
    some_untitled = [row | {"title": "" if at else "Town"} for at, row in enumerate(rows)]
    assert "--group" not in split(some_untitled, task="qa")[0]


def test_the_documents_of_a_conll_file(split, cli, tmp_path):
    (path := tmp_path / "news.conll").write_text(
        "".join(
            "-DOCSTART- O\n\n" * (at % 4 == 0) + f"Story{at // 4} B-ORG\nline{at} O\n\n"
            for at in range(40)
        )
    )
    assert "--group document" in split(path, task="ner")[0]
    notes, train, dev = split(path, "--group", "document", task="ner")
    assert (shared(train, dev, lambda row: row["tokens"][0]), len(dev)) == (set(), 8)
    assert "--group" not in notes
    path.write_text(path.read_text().replace("-DOCSTART- O\n\n", ""))
    result = cli("split", path, "--task", "ner", "--group", "document", "-o", tmp_path / "other")
    assert (result.code, "-DOCSTART-" in result.err) == (1, True)


def test_a_column_named_document(split):
    _, train, dev = split(visits(document=lambda at: at // 4), "--group", "document")
    assert not shared(train, dev, lambda row: row["document"])


def test_a_failed_split_leaves_the_old_files(cli, split, tmp_path):
    rows = visits()
    in_dev = number(split(rows, "--seed", 1)[2][0])
    flags = ("--task", "classification", "--format", "xlsx", "-o", tmp_path / "books")
    assert cli("split", tmp_path / "all.jsonl", *flags).code == 0
    before = files_in(tmp_path / "books")
    rows[in_dev]["text"] += " very" * 8000  # too long for a cell
    path = write_jsonl(tmp_path / "all.jsonl", rows)
    assert cli("split", path, *flags, "--seed", 1, "--overwrite").code == 1
    assert files_in(tmp_path / "books") == before
