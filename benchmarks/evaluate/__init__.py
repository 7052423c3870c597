"""Scores the detectors on recorded transcripts. docs/evaluation.md gives the method.

A measure is a module here with `async def measure(corpus: Corpus) -> list[Figure]`.
"""
