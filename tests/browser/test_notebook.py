"""The report inside a notebook's page."""

import pytest
from shop import shop_documents

from noc_core import load

pytestmark = pytest.mark.browser


def test_a_link_opens_a_topic_and_stays_in_the_frame(page, shop_run, tmp_path):
    model = load(shop_run).edit(name={2: "Second"})
    report = model.report([document["text"] for document in shop_documents()])
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{report._repr_html_()}')
    page.open(tmp_path / "notebook.html")
    page.driver.switch_to.frame(page.find("iframe"))
    try:
        assert "Second" not in page.text("h2")
        page.click('#outline a[href="#topic-2"]')
        assert "Second" in page.text("h2") and page.run("return location.href") == "about:srcdoc#topic-2"
    finally:
        page.driver.switch_to.default_content()
