"""The admin port: health and metrics, the API, and the review pages.

Its event loop also carries the audit queue, so every store call and every render goes through
`site.work`, on a few threads. `api` and `pages` are two faces of the same `actions` and `overview`.
"""

from saidwhy.proxy.review.app import make_app
from saidwhy.proxy.review.backend import Backend, Refused

__all__ = ["Backend", "Refused", "make_app"]
