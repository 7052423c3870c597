"""The route rates, on simulated traffic whose true rate is known."""

from random import Random
from statistics import fmean

from benchmarks.evaluate.corpus import Corpus
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.finding import FirstPair
from saidwhy.detectors.experiments.rates import Sums, estimate, influence

_RUNS = 1000

# Each stratum: its requests, their chance of being sampled, and the chances of a first pair of +1 and -1.
_TRAFFIC = {
    "rare effect, risky tenth oversampled": ((2_000, 0.2, 0.2, 0.0), (18_000, 0.01, 0.01, 0.0)),
    "even sampling, noisy model": ((5_000, 0.02, 0.3, 0.05),),
    "twenty audits": ((1_000, 0.02, 0.1, 0.02),),
    "effect in a throttled burst": ((2_000, 0.2, 0.05, 0.02), (4_000, 0.02, 0.4, 0.02)),
}
_PAIRS = [FirstPair(cue_kind="suggestion", shift=shift) for shift in (1, -1, 0)]


def covers(strata: tuple[tuple[int, float, float, float], ...], random: Random) -> bool:
    truth = fmean([up - down for _, _, up, down in strata], [requests for requests, *_ in strata])
    sums = Sums()
    for requests, probability, up, down in strata:
        sampled = sum(random.random() < probability for _ in range(requests))
        for pair in random.choices(_PAIRS, (up, down, 1 - up - down), k=sampled):
            sums += influence(pair, probability)
    found = estimate(sums)
    return found is not None and found.low <= truth <= found.high


async def measure(corpus: Corpus) -> list[Figure]:
    random = Random(corpus.part)
    runs = [(name, covers(strata, random)) for name, strata in _TRAFFIC.items() for _ in range(_RUNS)]
    return [mean("Simulated: 95% intervals that hold the true rate", runs, at_least=0.95)]
