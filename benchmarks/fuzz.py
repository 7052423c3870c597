"""Fuzz the provider parsers and the editor with atheris, which needs `pip install atheris`.

    python -m benchmarks.fuzz [-max_total_time=300] [other libFuzzer flags]
    python -m benchmarks.fuzz crash-FILE        # run one finding again

An input's first byte picks the target and its second the API. Nothing may be raised but `Unreadable`
and `Inconclusive`, all text must be storable, and a replay must be readable and within its limit.
"""

import gzip
import json
import sys
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from random import Random

import atheris
import brotli
from tests.support.dialects import BEDROCK, DIALECTS, GEMINI, Said, aws_message, encoded
from tests.support.tool_use import TOOL_USE

with atheris.instrument_imports(include=["saidwhy"]):
    from saidwhy.detectors.core.edits import Drop, Insert, Prefill, Replace
    from saidwhy.detectors.core.finding import Inconclusive
    from saidwhy.proxy import providers
    from saidwhy.proxy.providers.bodies import zstd

COMPRESSORS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}
ODD_VALUES = [None, True, 0, -1, 1.5, 10**30, "", " ", "\ud800", [], [None], [[]], ["a"], {}, [{}]]
NAMES = sorted(
    {
        word
        for source in Path(providers.__file__).parent.rglob("*.py")
        for word in source.read_text().split('"')
        if word.replace(".", "").isidentifier()
    }
)
"""Field names and values that the parsers look for."""
PROMPTS = {dialect: providers.read_request(*dialect.request(("user", "Hi"))) for dialect in DIALECTS}


def storable(*texts):
    for text in texts:
        assert text is None or text.encode() is not None


def reply(dialect, data):
    completion = providers.read_response(PROMPTS[dialect], data)
    said = completion.reply
    storable(completion.id, completion.model, said.text, said.reasoning)
    storable(*(text for call in said.tool_calls for text in (call.name, call.arguments)))
    assert min(completion.usage.input, completion.usage.output) >= 0


def aws_payloads(_, data):
    """Checksums would keep every mutation of a binary stream from reaching its events."""
    events = [providers.parse_json(line) for line in data.splitlines()]
    named = [pair for event in events if isinstance(event, dict) for pair in event.items()]
    with suppress(UnicodeEncodeError):
        data = b"".join(aws_message(name[:100], payload) for name, payload in named)
    reply(BEDROCK, data)


def request(dialect, data):
    prompt = providers.read_request(PROMPTS[dialect].path, providers.parse_json(data))
    storable(prompt.model, *(turn.content for turn in prompt.conversation))
    providers.with_system(providers.with_model(prompt, "other"), "Be kind.")
    random = Random(data)
    turn = random.randrange(len(prompt.conversation) + 1)
    span = sorted(random.choices(range(20), k=2))
    edits = [
        Replace(turn, *span, random.choice(["", "x"])),
        Drop(turn),
        Insert(turn, "user", "x"),
        Prefill("x"),
    ]
    for edit in edits:
        with suppress(Inconclusive):
            replay = providers.build_replay(prompt, [edit], output_limit=50, upstream="", prefill="prefix")
            try:
                sent = providers.read_request(replay.path, json.loads(replay.data))
            except providers.Unreadable as error:
                raise AssertionError("the replay is malformed") from error
            assert sent.obstacle is None
            assert sent.output_limit == replay.output_limit
            assert replay.input_estimate <= replay.input_bound


def compressed(_, data):
    for encoding in COMPRESSORS:
        with suppress(providers.Unreadable):
            assert len(providers.decode(data, encoding, 4096)) <= 4096


TARGETS = (reply, aws_payloads, request, compressed)


def run(data):
    if len(data) > 2:
        with suppress(providers.Unreadable):
            TARGETS[data[0] % len(TARGETS)](DIALECTS[data[1] % len(DIALECTS)], data[2:])


def reshaped(node, random):
    """The JSON with one value changed, or one known field added."""
    if not isinstance(node, dict | list) or not node or random.random() < 0.1:
        name = random.choice(NAMES)
        return random.choice([random.choice(ODD_VALUES), name, {name: node}, [node]])
    if isinstance(node, list):
        at = random.randrange(len(node))
        return [*node[:at], reshaped(node[at], random), *node[at + 1 :]]
    key = random.choice(NAMES if random.random() < 0.3 else list(node))
    return node | {key: reshaped(node.get(key, "x"), random)}


def mutate(data, max_size, seed):
    """Most changes of bytes only break the syntax, so three in four change the shape of a line's JSON."""
    random, lines = Random(seed), data[2:].split(b"\n")
    at = random.randrange(len(lines))
    prefix, brace, rest = lines[at].partition(b"{")
    if seed % 4:
        with suppress(ValueError, RecursionError):
            lines[at] = prefix + json.dumps(reshaped(json.loads(brace + rest), random)).encode()
            return (data[:2] + b"\n".join(lines))[:max_size]
    return atheris.Mutate(data, max_size)


def seeds():
    said = Said("Yes é", "Hm", call={"a": 1})
    for dialect in DIALECTS:
        yield reply, dialect, dialect.stream(said)
        yield reply, dialect, encoded(dialect.plain(said))
        yield request, dialect, encoded(PROMPTS[dialect].body)
        yield request, dialect, encoded(dialect.request_with(*TOOL_USE[dialect.name])[1])
    yield reply, GEMINI, encoded(GEMINI.events(said))
    yield aws_payloads, BEDROCK, b"\n".join(encoded(event) for event in BEDROCK.events(said))
    for compress in COMPRESSORS.values():
        yield compressed, GEMINI, compress(b"abc" * 1000)


def main():
    with tempfile.TemporaryDirectory() as corpus:
        for number, (target, dialect, data) in enumerate(seeds()):
            Path(corpus, str(number)).write_bytes(
                bytes([TARGETS.index(target), DIALECTS.index(dialect)]) + data
            )
        given = any(not argument.startswith("-") for argument in sys.argv[1:])
        flags = ["-max_total_time=300", "-timeout=10", "-rss_limit_mb=1024", *sys.argv[1:]]
        atheris.Setup([sys.argv[0], *flags, *([] if given else [corpus])], run, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
