import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from support import SAMPLES, numbered_qa, qa_row, run_process, write_jsonl

NASTY = (
    "[bold]x[/] :smile: \x1b[31m \x1b]0;t\x07 "
    "<script>document.title='run'</script> <img src=x> &amp;"
)


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.cells = set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag in ("dd", "dt", "h2"):
            self.cells.append("")

    def handle_data(self, data):
        if self.cells:
            self.cells[-1] += data


def test_the_page_shows_the_rows_that_augment_writes(cli, tmp_path):
    flags = (
        SAMPLES / "qa_squad.json",
        "--task",
        "qa",
        "--method",
        "mosaic+masking+xri",
        "--seed",
        7,
    )
    assert cli("preview", *flags, "-n", 5, "--epoch", 1, "--html", tmp_path / "p.html").code == 0
    page = Page((tmp_path / "p.html").read_text())
    after = [
        page.cells[at + 1].rstrip("\n") for at, cell in enumerate(page.cells) if cell == "after"
    ]
    assert after == [row["context"] for row in cli("augment", *flags, "--epochs", 2).rows[18:23]]
    assert {"del", "ins", "mark"} <= page.tags


def test_with_no_colour_brackets_tell_everything(cli, tmp_path):
    path = write_jsonl(
        tmp_path / "in", [qa_row(0, "See cat. Two words.", "cat"), qa_row(1, "A dog.", "dog")]
    )
    flags = ("--task", "qa", "--no-shuffle", "-n", 1, "--seed", 1)
    assert (
        "See [[cat]]. Two [-words-]."
        in cli("preview", path, *flags, "--method", "masking+masking+masking").out
    )
    assert (
        "See [[cat]]. Two {+[MASK]+}."
        in cli("preview", path, *flags, "--method", "masking+masking+masking").out
    )
    joined = cli("preview", path, *flags, "--method", "concat").out
    assert "<B>A dog." in joined and "<A>from example A  <B>from example B" in joined
    assert "<B>" not in cli("preview", path, *flags, "--method", "masking").out
    assert (
        "[[Marie Curie|PER]]"
        in cli(
            "preview", SAMPLES / "ner.conll", "--task", "ner", "--method", "none", "--no-shuffle"
        ).out
    )


def test_an_example_that_lends_a_name_shows_only_that_name(cli, tmp_path):
    path = tmp_path / "in.conll"
    path.write_text("Ada B-PER\nsings O\n\nAsk O\nMary B-PER\nShelley I-PER\ntoday O\n")
    flags = ("--task", "ner", "--no-shuffle", "-n", 1)
    lent = cli("preview", path, *flags, "--method", "mention-replace:alpha=1").out
    assert re.search(r"name from B +\[\[Mary Shelley\|PER]]", lent) and "today" not in lent
    assert re.search(r"after +\{\+\[\[Mary Shelley\|PER]]\+} sings", lent) and "<B>" not in lent
    assert re.search(r"before B +Ask", cli("preview", path, *flags, "--method", "concat").out)


def test_in_colour_sources_differ_and_removed_text_is_struck_out(tmp_path):
    path = write_jsonl(tmp_path / "in", numbered_qa(2))
    out = run_process(
        "preview",
        path,
        "--task",
        "qa",
        "--method",
        "mosaic",
        env={"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""},
    ).out
    assert {"36", "35", "2;9;36", "1;7;36"} <= set(re.findall(r"\x1b\[([\d;]+)m", out))


def test_text_stays_text_in_the_terminal(cli, tmp_path):
    path = write_jsonl(tmp_path / "in", [{"id": NASTY, "text": NASTY, "spans": [[0, 3, NASTY]]}])
    bad = write_jsonl(tmp_path / "[bold]x[i]\x1b", [{"id": NASTY, "text": None, "spans": []}])
    for result in (
        cli("preview", path, "--task", "ner", "--method", "none"),
        cli("validate", path, "--task", "ner"),
        cli("augment", bad, "--task", "ner", "--method", "none"),
    ):
        assert "\x1b" not in result.out + result.err
        assert r"[bold]x[/] :smile: \x1b[31m" in result.out + result.err


@pytest.fixture
def nasty_page(cli, tmp_path):
    path = write_jsonl(tmp_path / "in", [{"id": NASTY, "text": NASTY, "spans": [[0, 3, NASTY]]}])
    cli("preview", path, "--task", "ner", "--method", "none", "--html", tmp_path / "p.html")
    return tmp_path / "p.html"


def test_text_stays_text_in_html(nasty_page):
    page = Page(nasty_page.read_text())
    assert not page.tags & {"script", "img", "link"}
    assert "<img src=x> &amp;" in page.cells[-1]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_the_text_and_runs_none_of_it(nasty_page, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom" + " --no-sandbox" * (
        os.geteuid() == 0
    )
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path / 'profile'}",
        nasty_page.as_uri(),
    ]
    document = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<title>none on ner" in document
    assert "&lt;script&gt;" in document


def test_validate_describes_an_input(cli):
    found = cli("validate", SAMPLES / "qa_squad.json", "--task", "qa", "--json").json
    assert (found["ok"], found["records"], found["distinct_texts"]) == (True, 18, 8)
    assert found["files"][0]["format"].startswith("SQuAD")
    assert found["labels"] == {"one answer": 14, "several answers": 2, "unanswerable": 2}
    assert found["words"]["question"]["min"] == 4


def test_validate_groups_repeated_problems(cli, tmp_path):
    answers = [f"it's {'very ' * n}far" for n in range(30)]
    rows = [qa_row(n, text, text) | {"context": f"x{text}"} for n, text in enumerate(answers)]
    path = write_jsonl(tmp_path / "in", rows)
    assert cli("validate", path, "--task", "qa", "--repair-offsets").code == 0

    write_jsonl(path, [*rows, rows[0] | {"context": None}, rows[0] | {"question": None}])
    result = cli("validate", path, "--task", "qa")
    assert (result.code, result.out.count("wrong offset")) == (1, 1)
    assert all(part in result.out for part in ("30 like this", "line 4 ", "32 problems"))
    found = cli("validate", path, "--task", "qa", "--json").json
    assert len(found["problems"]) == 32
    assert [group["count"] for group in found["problem_groups"]] == [30, 1, 1]


@pytest.mark.parametrize("slip", ["I-PER", "B_PER"])
def test_validate_names_a_mistyped_tag_and_its_token(slip, cli, tmp_path):
    (path := tmp_path / "a.conll").write_text("Ada\tB-PER\n\n" * 3 + f"Ask\tO\nHannah\t{slip}\n")
    result = cli("validate", path, "--task", "ner")
    said = " ".join(result.out.split())
    assert f"'{slip}' on 'Hannah', at" in said
    assert "a.conll, line 8 (read as 'B-PER')." in said
    assert (result.code, said.endswith("No bad records, but 1 note to check.")) == (0, True)


def test_validate_gives_the_lines_of_several_irregular_tags(cli, tmp_path):
    sentence = "Ada\tB-PER\nsaw\tO\nOslo\tI-LOC\nand\tO\nRome\tI-LOC\n\n"
    (path := tmp_path / "a.conll").write_text(sentence * 6 + "Bo\tB-PER\n\n" * 40)
    said = " ".join(cli("validate", path, "--task", "ner").out.split())
    assert "Found 12 irregular IOB2 tags" in said
    assert list(map(int, re.findall(r"line (\d+)", said))) == [3, 5, 9]
    assert "and 9 more" in said


@pytest.mark.parametrize(("right", "lines"), [(1, ["1", "3"]), (2, ["1"])])
def test_validate_finds_a_misspelt_label_even_in_a_tie(right, lines, cli, tmp_path):
    (path := tmp_path / "a.conll").write_text("Cork\tB-LCO\n\n" + "Oslo\tB-LOC\n\n" * right)
    assert re.findall(r"line (\d+)", cli("validate", path, "--task", "ner").out) == lines


def test_a_row_from_one_example_is_shown_without_letters(cli):
    flags = ("--task", "ner", "--method", "rd:alpha=0.5", "--rows", "1", "--no-shuffle")
    shown = cli("preview", SAMPLES / "ner.conll", *flags).out
    assert re.search(r"^Row 0\nbefore +(?!A )\S.*\nafter ", shown, re.MULTILINE), shown


def test_validate_says_where_the_rarer_of_two_spellings_is(cli, tmp_path):
    (first := tmp_path / "a.conll").write_text(
        "Ada\tB-PER\n\nAt\tO\n# sic\nIkea\tB-OGR\nCy\tB-PER\n"
    )
    (second := tmp_path / "b.conll").write_text(
        "a\tb\tc\n\n" + "Lego\tB-ORG\n\n" * 4 + "Bo\tB-per\n"
    )
    notices = cli("validate", first, second, "--task", "ner", "--json").json["notices"]
    assert (f"Look for 'OGR' at {first}, line 5; 'per' at {second}, line 11.") in notices


def test_validate_places_a_rare_spelling_by_its_row_if_tokens_have_no_lines(cli, tmp_path):
    rows = [{"text": "Win now", "label": label} for label in ("sapm", "spam", "spam")]
    path = write_jsonl(tmp_path / "in.jsonl", rows)
    notices = cli("validate", path, "--task", "classification", "--json").json["notices"]
    assert f"Look for 'sapm' at {path}, line 1." in notices


def test_a_quiet_validate_prints_nothing_of_a_sound_file(cli):
    assert cli("validate", SAMPLES / "ner.conll", "--task", "ner", "-q")[:2] == (0, "")


@pytest.mark.parametrize(
    ("damage", "causes"),
    [
        (lambda shard: shard.unlink(), ["is missing"]),
        (
            lambda shard: shutil.copy(shard, shard.with_name("shard-00009.jsonl")),
            ["not in the manifest"],
        ),
        (
            lambda shard: shard.write_text(shard.read_text().partition("\n")[2]),
            ["SHA-256", "has 15 rows, not 16"],
        ),
        (
            lambda shard: shard.write_text(
                shard.read_text().replace('"context":"', '"context":"x', 1)
            ),
            ["wrong offset"],
        ),
        (lambda shard: (shard.parents[1] / "manifest.json").unlink(), ["no manifest"]),
    ],
)
def test_validate_checks_a_folder(damage, causes, convert, cli, tmp_path):
    convert(SAMPLES / "qa_flat.jsonl", "qa", "-o", tmp_path, "--format", "jsonl")
    assert cli("validate", tmp_path).code == 0
    damage(tmp_path / "epoch-000/shard-00000.jsonl")
    result = cli("validate", tmp_path, "--json")
    assert result.code == 1
    assert all(cause in json.dumps(result.json["problems"]) for cause in causes)


def test_a_preview_shows_the_classes_and_takes_no_kept_column_for_a_label(cli, tmp_path):
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": "Slow", "bug": 0, "lag": 1, "answers": 3}])
    flags = ("--task", "classification", "--method", "none", "--column", "label=bug,lag")
    result = cli("preview", data, *flags, "--keep", "answers")
    assert result.code == 0
    assert "label ['lag']" in " ".join(result.out.split())
