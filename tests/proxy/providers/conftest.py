import pytest

from support.dialects import DIALECTS


@pytest.fixture(params=DIALECTS, ids=repr, scope="module")
def dialect(request):
    return request.param
