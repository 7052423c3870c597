"""Plain values: what was asked and answered, edits to it, and findings. Nothing here reads or replays."""
