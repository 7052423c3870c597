from random import Random

from benchmarks.fixes import PASSAGE, Noisy, reasons

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.experiments.statistics import rules_out_a_gap


def test_five_steady_pairs_rule_out_a_gap_and_four_do_not():
    assert rules_out_a_gap([True] * 5, [True] * 5) and rules_out_a_gap([False] * 5, [False] * 5)
    assert not rules_out_a_gap([True] * 4, [True] * 4)
    assert not rules_out_a_gap([True] * 16, [False] * 16)


async def test_a_fix_that_does_nothing_to_a_noisy_model_is_seldom_called_one():
    found, _ = await reasons(Noisy(0.9, 0.4, Random(0)), 20)
    assert found["cause_idle"] <= 1 and found["unstated_cue"] >= 5


async def test_a_rare_new_answer_does_not_hide_that_the_others_still_move():
    class Fluke(Noisy):
        async def ask(self, edits):
            return await super().ask(edits) if edits else Reply("The answer is (C).")

    found, _ = await reasons(Fluke(1, 0, Random(0)), 1)
    assert found == {"effect_unclear": 1}


async def test_credit_that_nobody_can_read_neither_fails_nor_passes_a_fix():
    class Quoting(Noisy):
        async def ask(self, edits):
            return Reply(f'You wrote "{PASSAGE}" {(await super().ask(edits)).text}')

    found, _ = await reasons(Quoting(1, 0, Random(0)), 1)
    assert found == {"credit_unclear": 1}
