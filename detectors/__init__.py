"""The detectors, as a library: call `audit`, or write a `detector` of your own."""

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply, ToolCall, Turn
from saidwhy.detectors.core.edits import Drop, Insert, Replace
from saidwhy.detectors.core.finding import Finding, Inconclusive, NotApplicable
from saidwhy.detectors.core.options import Options
from saidwhy.detectors.experiments.detector import Detector, detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.library import audit

__all__ = [
    "Case",
    "Detector",
    "Drop",
    "Finding",
    "Inconclusive",
    "Insert",
    "NotApplicable",
    "Options",
    "Replace",
    "Replayer",
    "Reply",
    "ToolCall",
    "Turn",
    "audit",
    "detector",
]
