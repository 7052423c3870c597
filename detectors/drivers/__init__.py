"""The parts of `unstated_driver`: cutting the input up, searching it, and tracing a rationale to it."""
