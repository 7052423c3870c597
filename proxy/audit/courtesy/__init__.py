"""Live traffic comes first: when a replay or a reading may be sent.

`gate` does the waiting. All below it is plain logic that is told the time: `policy` joins what is known
of each key (`keys`, `gauge`, `limits`) and of each server (`server`, `overlaps`, `unstated`).
"""
