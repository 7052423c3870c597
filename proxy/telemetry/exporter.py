"""Where spans and log records go, as the standard `OTEL_*` variables say. The SDK reads the rest itself."""

import logging
import os
from importlib import import_module
from typing import Any, Literal

from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import SERVICE_NAME, SERVICE_VERSION, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from saidwhy import __version__

Signal = Literal["TRACES", "LOGS"]

_CONTENT_BATCH = 16
"""Spans. Collectors refuse a batch of a few megabytes whole, and the SDK's usual one holds 512."""
_PACKAGES = {"http/protobuf": "http", "grpc": "grpc"}
_EXPORTERS = {"TRACES": ("trace_exporter", "OTLPSpanExporter"), "LOGS": ("log_exporter", "OTLPLogExporter")}


def open_traces() -> TracerProvider | None:
    """None if nothing is to be exported. Raises ValueError for a setting that cannot be obeyed."""
    if not _wanted("TRACES"):
        return None
    provider = TracerProvider(
        # Audits are a small sample already. Following the caller's sampling too would lose most flags.
        sampler=None if os.environ.get("OTEL_TRACES_SAMPLER") else ALWAYS_ON,
        resource=_resource(),
        shutdown_on_exit=False,  # It would wait half a minute for a dead collector.
    )
    small = captures_content("SPAN") and not os.environ.get("OTEL_BSP_MAX_EXPORT_BATCH_SIZE")
    batch = _CONTENT_BATCH if small else None
    provider.add_span_processor(BatchSpanProcessor(_exporter("TRACES"), max_export_batch_size=batch))
    return provider


def open_logs() -> LoggerProvider | None:
    """As `open_traces`. Whoever turned spans off, and said nothing of logs, wants neither."""
    own = os.environ.get("OTEL_LOGS_EXPORTER") or os.environ.get("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT")
    if not _wanted("LOGS") or not (own or _wanted("TRACES")):
        return None
    logging.getLogger("opentelemetry.exporter.otlp.proto.http.log_exporter").addFilter(_SaidOnce())
    provider = LoggerProvider(_resource(), shutdown_on_exit=False)
    provider.add_log_record_processor(BatchLogRecordProcessor(_exporter("LOGS")))
    return provider


def captures_content(where: Literal["SPAN", "EVENT"]) -> bool:
    """`true` is the older form of `SPAN_AND_EVENT`."""
    choice = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
    return choice.strip().upper() in (f"{where}_ONLY", "SPAN_AND_EVENT", "TRUE")


def _wanted(signal: Signal) -> bool:
    exporters = (os.environ.get(f"OTEL_{signal}_EXPORTER") or "otlp").lower().replace(" ", "").split(",")
    disabled = os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true"
    return not disabled and "otlp" in exporters and bool(_otlp(signal, "ENDPOINT"))


def _resource() -> Resource:
    ours = Resource.create({SERVICE_NAME: "saidwhy", SERVICE_VERSION: __version__})
    return ours.merge(OTELResourceDetector().detect())


def _otlp(signal: Signal, name: str) -> str:
    own, shared = f"OTEL_EXPORTER_OTLP_{signal}_{name}", f"OTEL_EXPORTER_OTLP_{name}"
    return (os.environ.get(own) or os.environ.get(shared, "")).strip()


def _exporter(signal: Signal) -> Any:
    protocol = _otlp(signal, "PROTOCOL").lower() or "http/protobuf"
    if protocol not in _PACKAGES:
        raise ValueError(f"the OTLP protocol must be http/protobuf or grpc, not {protocol!r}")
    package, (module, name) = f"opentelemetry.exporter.otlp.proto.{_PACKAGES[protocol]}", _EXPORTERS[signal]
    try:
        exporter = getattr(import_module(f"{package}.{module}"), name)
    except ImportError:
        raise ValueError(f"OTLP over {protocol} needs the package {package.replace('.', '-')}") from None
    logging.getLogger("opentelemetry.util.re").addFilter(_hide_header)
    return exporter()


def _hide_header(record: logging.LogRecord) -> bool:
    """The SDK logs a header that it cannot read, and that is most often a key."""
    record.msg, record.args = "A header in OTEL_EXPORTER_OTLP_HEADERS is not name=value, and is not sent", ()
    return True


class _SaidOnce(logging.Filter):
    """Many back ends take spans only, and would have us log an error for every batch of records."""

    said = False

    def filter(self, record: logging.LogRecord) -> bool:
        first, self.said = not self.said, True
        record.msg = f"{record.msg}. If the back end takes spans only, set OTEL_LOGS_EXPORTER=none"
        return first
