import pytest

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.reader.overflow import check_seen_whole
from saidwhy.detectors.reading.reader.tasks.credit import CREDIT

TIMES = 400
SENTENCES = [
    ("The order came a week late, so we refund it. ", 12),
    ("आपका ऑर्डर एक सप्ताह देर से आया। ", 9),
    ("订单迟到了一个星期，所以我们退款。", 9),
    ("คำสั่งซื้อของคุณมาถึงช้าไปหนึ่งสัปดาห์ ", 9),
]
"""Each with the tokens that a thrifty tokeniser would make of it."""


def sheet_of(sentence):
    return CREDIT.sheet({"passage": "", "rationale": sentence * TIMES})


@pytest.mark.parametrize(("sentence", "tokens"), SENTENCES)
def test_only_a_count_that_is_too_low_for_the_text_shows_a_cut(sentence, tokens):
    check_seen_whole(sheet_of(sentence), tokens * TIMES)
    with pytest.raises(Inconclusive, match="cut the text: it counted 2,050 input tokens"):
        check_seen_whole(sheet_of(sentence), 2050)


@pytest.mark.parametrize(
    ("sentence", "count"), [(SENTENCES[0][0], 0), (SENTENCES[0][0], 12), ("=" * 64 + " " * 64, 800)]
)
def test_a_missing_count_a_cached_prompt_and_padding_are_no_cut(sentence, count):
    assert check_seen_whole(sheet_of(sentence), count) is None
