"""Trying a fix, apart from the calls: the suggestion, the cases, their cost and their outcomes."""
