"""A model as the reader of prose.

It is never asked to grade anything. Each of its `tasks/` is one blind, factual question, and code draws the
conclusion. It quotes its grounds, and `quotes` finds them. The served model sits the `exam` first.
"""
