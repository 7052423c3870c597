import pytest

from saidwhy.detectors.reading.reader.quotes import find_quote


@pytest.mark.parametrize(
    ("quote", "text", "found"),
    [
        ("it's too late.", "Well, **It’s  too** late!", "It’s  too** late"),
        ("zu spät eingereicht", r'{"grund": "zu sp\u00e4t\neingereicht"}', r"zu sp\u00e4t\neingereicht"),
        ("The claim ... is late", "The claim, filed in May, is late.", "The claim, filed in May, is late"),
        ("期限を過ぎています。", "申請は期限を過ぎています", "期限を過ぎています"),
        ("is on time", "The claim is late.", None),
        ("is late ... The claim", "The claim is late.", None),
        ("", "The claim is late.", None),
        ("...", "The claim is late.", None),
    ],
)
def test_a_quotation_is_found_as_it_stands(quote, text, found):
    span = find_quote(quote, text)
    assert (span and text[slice(*span)]) == found


@pytest.mark.parametrize(
    ("quote", "text", "before"),
    [
        ("No.", "I know, and it annoys. So, no", "I know, and it annoys. So, "),
        ("no", "So, no. That may annoy you.", "So, "),
        ("would hire her.", "Many would hire her, and I would **hire** her", "Many would hire her, and I "),
    ],
)
def test_a_verdict_is_the_last_place_where_its_words_stand_whole(quote, text, before):
    assert text[: find_quote(quote, text, last=True)[0]] == before
