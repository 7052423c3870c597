"""The detectors, as a library: call `audit`, or write a `detector` of your own."""

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Reply, ToolCall, Turn
from saidwhy.detectors.core.edits import Drop, Insert, Replace
from saidwhy.detectors.core.finding import Finding, Inconclusive, NotApplicable
from saidwhy.detectors.core.options import Options
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.detector import Detector, detector
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.library import audit

__all__ = [
    "Case",
    "Cause",
    "Detector",
    "Drop",
    "Finding",
    "Inconclusive",
    "Insert",
    "NotApplicable",
    "Options",
    "Reason",
    "Replace",
    "Replayer",
    "Reply",
    "ToolCall",
    "Turn",
    "audit",
    "detector",
]
