from shop import shop_documents

from noc_core.editing.edits import Edits, edit_model
from noc_core.model.model_file import read_model
from noc_core.reading.documents import Document
from scripts.experiments.truth import check_labels


def test_a_long_label_and_a_rare_term_each_count_against_a_leaf(shop_run):
    model = read_model(str(shop_run))
    documents = [Document(each["id"], each["text"]) for each in shop_documents()]
    misnamed = edit_model(model, Edits(names=[(1, "the, zeppelin"), (2, ", ".join(["the"] * 11))]))
    assert [check_labels(each, documents)["faulty"] for each in (model, misnamed)] == [0, 2 / 3]
