"""Finding WebHDFS. An ``hdfs://`` URI names the RPC port or a name service, not the HTTP address."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

from noc_core.errors import InputError

DEFAULT_PORTS = {"http": 9870, "https": 9871}


def settings() -> dict[str, str]:
    """The site's core and HDFS settings, with ``${name}`` references filled in."""
    folder = os.environ.get("HADOOP_CONF_DIR")
    if not folder and (home := os.environ.get("HADOOP_HOME")):
        folder = os.path.join(home, "etc", "hadoop")
    found: dict[str, str] = {}
    for name in ("core-site.xml", "hdfs-site.xml"):
        if folder and (path := Path(folder, name)).exists():
            try:
                for entry in ElementTree.parse(path).iter("property"):
                    found[entry.findtext("name", "").strip()] = entry.findtext("value", "").strip()
            except (ElementTree.ParseError, OSError) as error:
                raise InputError(
                    f"Cannot read {path}: {error}. Mend it, or change HADOOP_CONF_DIR."
                ) from None
    return {
        name: re.sub(r"\$\{(.+?)\}", lambda match: found.get(match[1], match[0]), value)
        for name, value in found.items()
    }


def uses_kerberos() -> bool:
    method = os.environ.get("NOC_HDFS_AUTH") or settings().get("hadoop.security.authentication", "")
    return method.lower() == "kerberos"


def default_authority() -> str:
    """What ``hdfs:///path`` leaves out."""
    default = urlsplit(settings().get("fs.defaultFS", ""))
    return default.netloc if default.scheme == "hdfs" else ""


def webhdfs_urls(authority: str) -> str:
    """The NameNodes behind `authority` (``host:port`` or a name service), joined by semicolons."""
    if given := os.environ.get("NOC_WEBHDFS"):
        return given
    host = urlsplit(f"//{authority or default_authority()}").netloc.rsplit(":", 1)[0]
    if not host:
        raise InputError(
            "The hdfs:// path names no NameNode. Write hdfs://HOST:PORT/path, or set HADOOP_CONF_DIR."
        )
    site = settings()
    scheme = "https" if site.get("dfs.http.policy") == "HTTPS_ONLY" else "http"
    key = f"dfs.namenode.{scheme}-address"
    if members := site.get(f"dfs.ha.namenodes.{host}"):
        nodes = [f"{host}.{member.strip()}" for member in members.split(",")]
        pairs = [
            (site.get(f"dfs.namenode.rpc-address.{node}", host), site.get(f"{key}.{node}")) for node in nodes
        ]
    elif service := site.get(f"dfs.namenode.rpc-address.{host}"):
        pairs = [(service, site.get(f"{key}.{host}"))]
    else:
        # The site's address is for its own NameNode; a URI that names another keeps its host.
        address = site.get(key)
        if address and host != default_authority().rsplit(":", 1)[0]:
            address = f"{host}:{address.rpartition(':')[2]}"
        pairs = [(host, address)]
    return ";".join(_url(scheme, rpc.rsplit(":", 1)[0], address) for rpc, address in pairs)


def _url(scheme: str, host: str, address: str | None) -> str:
    return f"{scheme}://" + re.sub(r"^0\.0\.0\.0", host, address or f"{host}:{DEFAULT_PORTS[scheme]}")
