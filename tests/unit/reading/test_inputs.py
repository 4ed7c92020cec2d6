import pytest

from noc_core.errors import InputError
from noc_core.reading.inputs import find_files, name_files
from noc_core.reading.readers import ReadOptions


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ["a/2.txt", "a/1.txt", "a/_SUCCESS", "a/.hidden", "a/in/3.csv", "b[1]/1.txt", "c/x.pdf"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        (["a"], ["a/1.txt", "a/2.txt", "a/in/3.csv"]),
        (["a/2.txt", "a/*.txt"], ["a/2.txt", "a/1.txt"]),
        (["**/*.csv"], ["a/in/3.csv"]),
        (["b[1]/*.txt"], ["b[1]/1.txt"]),
    ],
)
def test_files_come_once_and_in_order(folder, inputs, expected):
    assert find_files(inputs, ReadOptions()) == [str(folder / name) for name in expected]


@pytest.mark.parametrize(
    ("given", "message"), [("gone.txt", "no such file"), ("*.tsv", "no file matches"), ("c", "unknown kind")]
)
def test_unusable_inputs_are_refused(folder, given, message):
    with pytest.raises(InputError, match=message):
        find_files([given], ReadOptions())


def test_same_named_files_get_distinct_names():
    assert name_files(["/x/a/1.txt", "/x/b/1.txt", "/x/b/2.txt"]) == ["a/1.txt", "b/1.txt", "2.txt"]
