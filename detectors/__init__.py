"""The detectors, as a library."""
