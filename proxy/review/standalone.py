"""A dated page that is one file: its styles are inside it, and its policy allows nothing else."""

from base64 import b64encode
from hashlib import sha256
from typing import Any

from markupsafe import Markup

from saidwhy.proxy.record import now
from saidwhy.proxy.review.render import HERE, render


def render_standalone(template: str, *sheets: str, **values: Any) -> str:
    style = "".join((HERE / "static" / name).read_text("utf-8") for name in ("site.css", *sheets))
    digest = b64encode(sha256(style.encode()).digest()).decode()
    return render(template, written=now(), style=Markup(style), style_digest=digest, **values)
