import pytest

from saidwhy.proxy.audit.courtesy.limits import Limit, charge, read_limits

NOW = 1_800_000_000  # 2027-01-15T08:00:00Z


def openai(limit="100", remaining="40", reset="6m0s"):
    values = {"limit": limit, "remaining": remaining, "reset": reset}
    return tuple((f"X-RateLimit-{name}-Tokens", value) for name, value in values.items() if value is not None)


@pytest.mark.parametrize(
    ("reset", "seconds"),
    [
        ("12ms", 0.012),
        ("6m0s", 360),
        ("2m59.56s", 179.56),
        ("1h1m", 3660),
        ("7", 7),
        (str(NOW + 9), 9),
        (str(NOW * 1000 + 9500), 9.5),
        ("2027-01-15T08:00:20Z", 20),
        ("2020-01-01T00:00:00Z", 0),
        ("9999h", 86_400),
        *((odd, 60) for odd in (None, "", "-1", "nan", "soon", "1.2.3s", "9" * 5000 + "x")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_resets(reset, seconds):
    assert read_limits(openai(reset=reset), NOW) == [Limit("tokens", 100, 40, pytest.approx(seconds))]


@pytest.mark.parametrize(
    "odd", [{"remaining": "-1"}, {"remaining": "inf"}, {"remaining": ""}, {"limit": "0"}]
)
def test_a_count_that_makes_no_sense_is_no_limit(odd):
    assert read_limits(openai(**odd), NOW) == []


@pytest.mark.parametrize("limit", [None, "-1"])
def test_what_remains_is_enough(limit):
    assert read_limits(openai(limit=limit), NOW) == [Limit("tokens", None, 40, 360)]


@pytest.mark.parametrize(
    ("name", "unit", "cost"),
    [
        ("x-ratelimit-{}", "requests", 1),
        ("x-ratelimit-{}-requests", "requests", 1),
        ("x-ratelimit-{}-project-tokens", "project-tokens", 23),
        ("anthropic-ratelimit-tokens-{}", "tokens", 23),
        ("anthropic-ratelimit-input-tokens-{}", "input-tokens", 20),
        ("anthropic-ratelimit-output-tokens-{}", "output-tokens", 3),
    ],
)
def test_each_spelling(name, unit, cost):
    headers = ((name.format("limit"), "9"), (name.format("remaining"), "0"), (name.format("reset"), "2"))
    assert read_limits(headers, NOW) == [Limit(unit, 9, 0, 2, reserves=name.startswith("x-"))]
    assert charge(unit, 20, 3) == cost
