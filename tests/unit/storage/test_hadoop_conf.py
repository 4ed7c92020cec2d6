import pytest

from noc_core.storage import hadoop_conf

PAIR = {
    "fs.defaultFS": "hdfs://prod",
    "dfs.ha.namenodes.prod": "a, b",
    "dfs.namenode.http-address.prod.a": "one:1",
    "dfs.namenode.rpc-address.prod.b": "two:8020",
    "dfs.namenode.http-address.prod.b": "0.0.0.0:2",
}
SINGLE = {"master": "nn", "fs.defaultFS": "hdfs://${master}:8020", "dfs.namenode.http-address": "web:50070"}


@pytest.mark.parametrize(
    ("site", "authority", "urls"),
    [
        ({}, "nn:8020", "http://nn:9870"),
        ({"dfs.http.policy": "HTTPS_ONLY"}, "nn", "https://nn:9871"),
        (SINGLE, "", "http://web:50070"),
        (SINGLE, "other:8020", "http://other:50070"),
        (PAIR, "prod", "http://one:1;http://two:2"),
    ],
)
def test_finding_webhdfs(site, authority, urls, tmp_path, monkeypatch):
    rows = (f"<property><name>{name}</name><value>{value}</value></property>" for name, value in site.items())
    (tmp_path / "hdfs-site.xml").write_text(f"<configuration>{''.join(rows)}</configuration>")
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    monkeypatch.delenv("NOC_WEBHDFS", raising=False)
    assert hadoop_conf.webhdfs_urls(authority) == urls
