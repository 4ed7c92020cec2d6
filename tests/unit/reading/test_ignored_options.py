"""A reading option that cannot apply to a file says so."""

import pandas as pd
import pytest

from noc_core.reading.documents import ReadOptions
from noc_core.reading.inputs import read_inputs
from noc_core.reading.notices import warn_once


@pytest.mark.parametrize(
    ("name", "options", "named"),
    [
        ("a.txt", ReadOptions(id_field="key"), "--id-field"),
        ("a.html", ReadOptions(["body"]), "--text-field"),
        ("a.jsonl", ReadOptions(file_per_document=True), "--file-per-document"),
        ("a.parquet", ReadOptions(encoding="cp1252"), "--encoding"),
    ],
)
def test_an_option_that_cannot_apply_is_named(tmp_path, caplog, name, options, named):
    warn_once.cache_clear()
    path = tmp_path / name
    if name.endswith(".parquet"):
        pd.DataFrame({"text": ["oven"]}).to_parquet(path)
    else:
        path.write_text('{"text": "oven"}')
    assert len(list(read_inputs([str(path)], ReadOptions()))) == 1
    assert not caplog.text
    assert len(list(read_inputs([str(path)], options))) == 1
    assert f"{named} does not apply" in caplog.text
