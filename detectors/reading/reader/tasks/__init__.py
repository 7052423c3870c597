"""The questions that a reader is asked, one a file."""
