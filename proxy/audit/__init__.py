"""From a served reply to a stored audit: the budget, the replays and the detectors' turn."""
