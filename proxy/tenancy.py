"""Whose a request is. Nothing from one tenant's requests is put into another's."""

import re
from collections.abc import Iterable
from hashlib import sha256

from saidwhy.proxy.exchange import Headers, header
from saidwhy.proxy.providers import caller_digest

TENANT = "x-saidwhy-tenant"
"""Carries the digest where the key and the other headers cannot go."""
_NAMES_ONE = re.compile(r"tenant|organi[sz]ation|project|workspace|team|(?<![a-z])org(?![a-z])", re.I)


def tenant_of(path: str, headers: Headers) -> str:
    """A digest of the caller's credentials, and of the headers that name a tenant."""
    return header(headers, TENANT) or narrowed(caller_digest(path, headers), headers)


def narrowed(whose: str, marks: Iterable[tuple[str, object]]) -> str:
    """A digest of `whose`, and of those tags or fields that name a tenant."""
    named = sorted(f"{name.strip().lower()}={value}" for name, value in marks if _NAMES_ONE.search(name))
    return sha256(ascii((whose, named)).encode()).hexdigest()[:16]
