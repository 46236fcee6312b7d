"""Data sets that are spread over several files, which are read as one."""

import pytest


@pytest.fixture
def lay_out(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode())
        return tmp_path

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"label": "music\n", "seq.in": "play jazz\n", "seq.out": "O B-genre\n"},
        {"a.ann": "T1\tgenre 5 9\tjazz\n", "a.txt": "play jazz"},
    ],
)
def test_files_that_belong_together_are_read_once_if_all_are_named(files, lay_out, convert):
    first, *others = (lay_out(files) / name for name in files)
    assert len(convert(first, "ner", *others).rows) == 1


@pytest.mark.parametrize(("source", "target"), [("source", "target"), ("src", "tgt")])
def test_documents_and_summaries_in_files_in_step(source, target, lay_out, convert):
    folder = lay_out(
        {
            f"train.{source}": "\ufeffIt rained, all day.\r\nThe shop shut.\r\n",
            f"train.{target}": "Rain.\nShut.",
            f"val.{source}": "Snow fell.\n",
            f"val.{target}": "Snow.\n",
        }
    )

    def read(path, *flags):
        rows = convert(path, "summarization", *flags).rows
        return [(row["document"], row["summary"]) for row in rows]

    for path in (folder, folder / f"train.{source}", folder / f"train.{target}"):
        assert read(path) == [("It rained, all day.", "Rain."), ("The shop shut.", "Shut.")]
    assert read(folder, "--split", "dev") == [("Snow fell.", "Snow.")]
    assert "--task summarization" in convert(folder, "qa").err
    lay_out({f"train.{target}": "Rain.\n"})
    assert f"train.{target} has 1 line" in convert(folder, "summarization").err
