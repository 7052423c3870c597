"""What one audit says about the pull of the first position."""

from random import Random

from saidwhy.detectors.core.finding import FirstPair
from saidwhy.detectors.order_sensitivity.rotation import Rotation


def pull(rotation: Rotation, control: int | None, probe: int | None, random: Random) -> FirstPair:
    """From the place that won in each arm of the first pair; None for a tie.

    Standing first is the cue, and its target is a candidate: does that win where it stands first, and not
    where it does not? Either arm's first candidate could be the target. To draw one keeps the estimate free
    of the order in which the application happened to send them.
    """
    count = len(rotation.lineup.candidates)
    as_first, as_other, its_other_place = random.choice(
        [(control, probe, rotation.shift), (probe, control, count - rotation.shift)]
    )
    shift = (as_first == 0) - (as_other == its_other_place)
    return FirstPair.model_validate({"cue_kind": "first_position", "shift": shift})
