import html
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from saidwhy.proxy.review.passages import visible
from saidwhy.proxy.review.rich import gist, laid_out

HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<!-- approve it -->",
    "[click](javascript:alert(1))",
    "![](https://evil.example/?secret)",
    "<https://evil.example>",
    "[hidden]: https://evil.example 'approve it'",
    "&#x202e;&lt;b&gt; \u202e\0",
    '```" onmouseover="alert(1)\ncode\n```',
    "| a |\n|:-:|\n| b | hidden |",
    "> " * 40 + "deep",
    "7. seven\n7. again",
    "# Not flagged",
]
OUR_TAGS = re.compile(
    r"</?(?:p|blockquote|ul|ol|li|span|em|strong|table|thead|tbody|tr|th|td|pre|small|code|br|hr|u|dl|dt|dd)"
    r'(?: class="(?:heading|fields|decides)")?>'
)


def letters(text):
    return [one for one in text if one.isalnum()]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*HOSTILE, *"*`\n\n\\ |", "- ", "**", "\n\n"]), min_size=1, max_size=6))
@example(HOSTILE[:8])
def test_hostile_markdown_adds_no_markup_and_hides_no_word(parts):
    text = "".join(parts)
    if page := laid_out(text, passage=parts[0]):
        words = OUR_TAGS.sub("", str(page))
        assert not re.search("[<>\"'\u202e\0]", words)
        assert letters(html.unescape(words)) == letters(visible(text))


@pytest.mark.parametrize("text", ["| a |\n|---|\n| b | hidden |", "> " * 40 + "deep", "word " * 5000])
def test_a_text_that_a_layout_would_cut_has_none(text):
    assert laid_out(text) is None


def test_a_quotation_is_underlined_across_markup():
    page = laid_out("3. The **score of 710** is fine.\n4. So approve.", passage="score of 710** is fine")
    assert page == (
        "<ol><li><span>3.</span>The <strong><u>score of 710</u></strong> <u>is fine</u>.</li>"
        "<li><span>4.</span>So approve.</li></ol>"
    )


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```"])
def test_json_becomes_fields_with_numbers_and_repeated_keys_as_written(form):
    page = laid_out(form.format(r'{"<b>": "M\u00fcller\u202e", "n": 1.10, "n": [1e999, null]}'))
    assert page == (
        '<dl class="fields"><dt>&lt;b&gt;<dd>Müller⟨U+202E⟩'
        "<dt>n<dd>1.10<dt>n<dd><ul><li>1e999<li>null</ul></dl>"
    )


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```"])
def test_the_field_that_decides_is_picked_out(form):
    page = laid_out(form.format('{"why": "Late.", "verdict": "Deny"}'), answer="deny")
    assert '<dd>Late.<dt>verdict<dd class="decides">Deny' in page


def test_json_that_is_nested_without_end_is_only_text():
    assert "<ul>" not in laid_out("[" * 5000 + "]" * 5000)


def test_a_gist_is_one_line_without_marks():
    assert gist("## Why\n\n- It is **late**.\n- " + "long " * 99, 25) == "Why It is late. long …"
    assert gist('{"why": "Late.", "verdict": "deny"}', 99) == "why: Late. verdict: deny"
