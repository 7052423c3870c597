import ssl

import pytest
import pytest_asyncio
import trustme

from support import forwarding


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def running():
    """One process for a module's tests, since it takes longer to start than most of them take to run."""
    async with forwarding.forwarder(forwarding.plan(None)) as made:
        yield made


@pytest_asyncio.fixture(loop_scope="module")
async def provider():
    async with forwarding.provider() as made:
        yield made


@pytest_asyncio.fixture(loop_scope="module")
async def forwarder(running, provider):
    """A forwarder in front of `provider`, sampling every request."""
    await running.replan(forwarding.plan(provider.url))
    yield running
    running.listening.set()
    running.hang_up()


@pytest.fixture
def trusted(tmp_path):
    """A server's context for a host name, and the environment that trusts it."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def certify(host="127.0.0.1"):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(context)
        return context

    return certify, {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
