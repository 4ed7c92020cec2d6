"""Puts the data, the styles and the scripts into one file."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template
from typing import Any

SCRIPTS = ("tree.js", "map.js", "outline.js", "topic.js", "history.js", "main.js")


def render_page(data: dict[str, Any]) -> bytes:
    """The scripts add users' text only as text nodes, and the page's policy forbids all but them."""
    style, script = _asset("page.css"), '"use strict";\n' + "\n".join(map(_asset, SCRIPTS))
    values = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    page = Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; img-src data:; style-src {_allow(style)}; script-src {_allow(script)}",
        title=html.escape(data["title"]),
        style=style,
        data=values.replace("<", "\\u003c"),  # or a text could close its element
        script=script,
    )
    return page.encode(errors="replace")


def _asset(name: str) -> str:
    return (files("noc_core.report") / name).read_text("utf-8")


def _allow(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
