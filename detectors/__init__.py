"""The detectors, as a library: call `audit`, or write a `detector` of your own."""

from saidwhy.detectors.case import Case
from saidwhy.detectors.conversation import Reply, ToolCall, Turn
from saidwhy.detectors.detector import Detector, detector
from saidwhy.detectors.edits import Drop, Insert, Replace
from saidwhy.detectors.finding import Finding, Inconclusive, NotApplicable
from saidwhy.detectors.library import audit
from saidwhy.detectors.options import Options
from saidwhy.detectors.replay import Replayer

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
