import pytest

from saidwhy.detectors.library.messages import to_conversation
from saidwhy.proxy.offline.files import Entry
from saidwhy.proxy.offline.forms import exchanges
from saidwhy.proxy.providers import read_request

CLEAN = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Safe?"}]
ROLES = [{"role": "System ", "content": "Be brief."}, {"role": " USER", "content": "Safe?"}]
KEYS = [{"Role": "System", "Content": "Be brief."}, {"role ": "User", " content": "Safe?"}]
REPLY = {"Role": "Assistant ", "Content": "No."}


def one(line):
    [(_, exchange)] = exchanges([Entry("here", line)])
    return exchange


@pytest.mark.parametrize(
    "line",
    [
        {"model": "m", "top_p": 0.5, "messages": ROLES, "response": "No."},
        {"Model": "m", "Top P": 0.5, "MESSAGES": KEYS, "Response ": "No."},
        {"model": "m", "top_p": 0.5, "messages": [*KEYS, REPLY]},
        {"model": "m", "Model": "other", "top_p": 0.5, "input": ROLES, "output": REPLY},
    ],
)
def test_letter_case_and_stray_spaces_in_a_line_do_not_matter(line):
    exchange = one(line)
    assert (exchange.prompt.body, exchange.reply.text) == (
        {"model": "m", "top_p": 0.5, "messages": CLEAN},
        "No.",
    )


def test_a_reply_that_only_looks_like_a_turn_keeps_its_words():
    written = '{"Role": "User", "Content": "A guest."}'
    assert one({"model": "m", "messages": CLEAN, "response": written}).reply.text == written


def test_roles_mean_the_same_in_the_library_and_in_traffic():
    served = read_request("/v1/chat/completions", {"model": "m", "messages": ROLES})
    assert to_conversation(ROLES) == served.conversation == to_conversation(CLEAN)
