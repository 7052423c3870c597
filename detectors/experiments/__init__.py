"""Asking the model again: replays, arms and their placebos, stopping rules, the search, and rates."""
