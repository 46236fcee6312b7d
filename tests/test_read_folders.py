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
