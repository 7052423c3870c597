"""Factors: what a route says moves its decisions, against what does.

A bias of 25 points is out of reach for one reply, and plain across a hundred. So each request adds a
`sample`: its fields, its outcome, what its rationale cites, and any pairs of replays that `measuring` made.
A `study` is worked out from its samples alone, and keeps nothing else:

- `values` says what may stand in for a field's value, without telling one person about another;
- `leanings` foretells which way a change will move the outcome, so that changes do not cancel out;
- `intervals` bounds the sums, however often they are looked at;
- `factor` draws the verdict.
"""
