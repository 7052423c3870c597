"""An application that makes one call to a model, and is traced by a real library.

`python -m support.traced_app PROVIDER_URL ADMIN_URL QUESTION LIBRARY...`.
Each is set up as the manual says, in a fork of its own, so that what they share is imported once.
"""

import os
import sys

import openai
import openai.resources
from opentelemetry import logs, trace
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider, admin, asked, *libraries = sys.argv[1:]
for library in libraries:
    if not (child := os.fork()):
        break
    assert os.waitpid(child, 0)[1] == 0, f"{library} failed"
else:
    sys.exit()

question = f"{library}: {asked}"
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
CALL = {"model": "m", "messages": [{"role": "user", "content": question}]}


def tracing():
    os.environ |= {"OTEL_SERVICE_NAME": library, "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"}
    traces, records = TracerProvider(), LoggerProvider()  # Both flush at exit.
    traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{admin}/v1/traces", timeout=60)))
    records.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(f"{admin}/v1/logs", timeout=60)))
    trace.set_tracer_provider(traces)
    logs.set_logger_provider(records)


def ask(instrumentor):
    instrumentor.instrument()
    openai.OpenAI(base_url=provider, api_key="the-callers-key").chat.completions.create(**CALL)


def genai():
    os.environ[CAPTURE] = "span_only"
    from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor

    ask(OpenAIInstrumentor())


def genai_logs():
    import wrapt

    os.environ[CAPTURE] = "true"
    wrap = wrapt.wrap_function_wrapper  # This release calls an argument by the name that wrapt 1 gave it.
    wrapt.wrap_function_wrapper = lambda module, name, wrapper: wrap(module, name, wrapper)
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

    ask(OpenAIInstrumentor())


def openinference():
    from openinference.instrumentation.openai import OpenAIInstrumentor

    ask(OpenAIInstrumentor())


def openllmetry():
    from opentelemetry.instrumentation.openai import OpenAIInstrumentor

    ask(OpenAIInstrumentor())


def pydantic_ai():
    from pydantic_ai import Agent

    os.environ |= {"OPENAI_BASE_URL": provider, "OPENAI_API_KEY": "the-callers-key"}
    Agent.instrument_all()
    Agent("openai-chat:m").run_sync(question)


def langfuse():
    from langfuse import Langfuse
    from langfuse.openai import OpenAI
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    Langfuse(public_key="pk", secret_key="sk", base_url=provider, span_exporter=InMemorySpanExporter())
    OpenAI(base_url=provider, api_key="the-callers-key").chat.completions.create(**CALL)


def litellm():
    import asyncio

    os.environ |= {"GENERIC_LOGGER_ENDPOINT": f"{admin}/api/ingest", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    import litellm
    from litellm.integrations.generic_api.generic_api_callback import GenericAPILogger

    async def call():
        litellm.callbacks = [logger := GenericAPILogger()]
        await litellm.acompletion(
            **CALL | {"model": "openai/m"}, api_base=provider, api_key="the-callers-key"
        )
        while not logger.log_queue:
            await asyncio.sleep(0.05)
        await logger.flush_queue()

    asyncio.run(call())


if library != "litellm":
    tracing()
globals()[library]()
