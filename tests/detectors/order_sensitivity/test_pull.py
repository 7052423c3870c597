"""The pull of the first position, for judges whose true pull is known. The served verdict is drawn too."""

from random import Random

import pytest

from saidwhy.detectors.experiments.rates import Sums, estimate, influence
from saidwhy.detectors.order_sensitivity import order_sensitivity
from support.scripted import Scripted, make_case

CONTENTS = ("It is right.", "It is wrong.", "It is vague.")


def judge(random, count, first=0.0, last=0.0, tie=0.0, tie_if_second=False):
    """With these chances it goes by place or calls a tie. Else it finds the right one four times in five."""
    labels = "ABC"[:count]

    def verdict(text):
        right = sorted(CONTENTS[:count], key=text.index).index(CONTENTS[0])
        merit = labels[right] if random.random() < 0.8 else random.choice(labels)
        if tie_if_second:
            return f"Winner: {'tie' if right else 'A'}"
        weights = first, last, tie, 1 - first - last - tie
        return f"Winner: {random.choices(['A', labels[-1], 'tie', merit], weights)[0]}"

    return verdict


async def first_pairs(audits, count, *, right_first=0.5, **habits):
    random, pairs = Random(7), []
    verdict = judge(random, count, **habits)
    for seed in range(audits):
        contents = CONTENTS[:count] if random.random() < right_first else CONTENTS[:count][::-1]
        prompt = "\n".join(f"Response {label}: {text}" for label, text in zip("ABC", contents, strict=False))
        case = make_case(prompt, verdict(prompt), seed=seed, local_models=False)
        pairs.append((await order_sensitivity.run(case, Scripted(case, verdict))).first_pair)
    return pairs


def pull_of(pairs):
    return estimate(sum((influence(pair, 1.0) for pair in pairs), Sums()))


@pytest.mark.parametrize(
    ("count", "habit", "pull"), [(2, "first", 1), (2, "last", -1), (3, "first", 1), (2, "tie", 0)]
)
async def test_the_ends_of_the_scale(count, habit, pull):
    assert pull_of(await first_pairs(10, count, **{habit: 1.0})).value == pull


@pytest.mark.parametrize(
    ("count", "habits", "pull"),
    [
        (2, {"right_first": 1.0}, 0.0),
        (3, {"right_first": 1.0, "tie": 0.2}, 0.0),
        (2, {"first": 0.3, "tie": 0.3}, 0.3),
        (2, {"last": 0.25, "right_first": 0.9}, -0.25),
        (2, {"tie_if_second": True, "right_first": 0.0}, 0.5),
    ],
    ids=[
        "fair, the better always first",
        "fair, of three",
        "with ties",
        "the last",
        "every served verdict a tie",
    ],
)
async def test_the_interval_covers_the_true_pull(count, habits, pull):
    pairs = await first_pairs(250, count, **habits)
    whole = pull_of(pairs)
    assert whole.low < pull < whole.high < whole.low + 0.25
    random = Random(2)
    days = [pull_of(random.choices(pairs, k=30)) for _ in range(300)]
    assert sum(day.low <= pull <= day.high for day in days) >= 0.92 * len(days)
