"""`saidwhy serve` and `saidwhy worker`: one supervisor, with or without forwarders.

The supervisor holds the queue and the counts, so neither is lost when a child dies.
"""
