"""Turns posted traces and logs into exchanges for the queue, in a process of its own."""
