import json

from saidwhy.proxy.exchange import Exchange
from saidwhy.proxy.offline.files import Entry
from saidwhy.proxy.offline.forms import exchanges
from saidwhy.proxy.service.scrubbing import scrubbed
from saidwhy.proxy.tenancy import tenant_of
from support.exchanges import completion

PATH, BODY = "/v1/chat/completions", {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
KEY = ("Authorization", "Bearer one")
CALLERS = [
    (KEY,),
    (("Authorization", "Bearer two"),),
    (KEY, ("X-Tenant-Id", "7")),
    (KEY, ("OpenAI-Project", "p")),
]


def test_each_key_and_each_named_tenant_is_apart_and_other_headers_do_not_matter():
    assert len({tenant_of(PATH, headers) for headers in CALLERS}) == len(CALLERS)
    assert tenant_of(PATH, (KEY, ("X-Request-Id", "1"))) == tenant_of(PATH, (KEY,))


def test_a_queue_that_drops_the_key_keeps_the_tenant():
    sent, returned = json.dumps(BODY).encode(), json.dumps(completion()).encode()
    for headers in CALLERS:
        exchange = Exchange("a", 0, "default", "sampled", 1, PATH, headers, sent, (), returned)
        assert tenant_of(PATH, scrubbed(exchange, 10**6).request_headers) == tenant_of(PATH, headers)


def test_a_gateways_log_tells_its_keys_apart():
    line = BODY | {"call_type": "completion", "model_parameters": {}, "response": completion()}
    lines = [Entry("", line | {"metadata": {"user_api_key_hash": key}}) for key in "aab"]
    first, second, third = (tenant_of(PATH, parsed.headers) for _, parsed in exchanges(lines))
    assert first == second != third
