from saidwhy.detectors.answers import read_answer, same_answer, served_answer  # noqa: F401
