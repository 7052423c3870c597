"""Requests and replies in each of the six formats, written apart from the code that reads them."""

import json
import struct
import zlib
from dataclasses import dataclass


@dataclass
class Said:
    text: str
    reasoning: str = ""
    finish: str = "stop"
    call: dict | None = None
    """Arguments for a tool named `decide`."""


def pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)] if len(text) < 10_000 else [text]


def encoded(value):
    return json.dumps(value, ensure_ascii=False).encode()


def sse(event, named=False):
    return (f"event: {event['type']}\n".encode() if named else b"") + b"data: " + encoded(event) + b"\n\n"


def aws_message(kind, payload, message_type="event", more_headers=b""):
    headers = more_headers
    named = {
        f":{message_type}-type": kind,
        ":content-type": "application/json",
        ":message-type": message_type,
    }
    for name, value in named.items():
        headers += bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
    body = encoded(payload)
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return message + struct.pack(">I", zlib.crc32(message))


class Dialect:
    """Every reply counts 40 tokens in and 20 out. `frames` ends with the frame that completes the stream."""

    stream_type = "text/event-stream"

    def __repr__(self):
        return self.name

    def streams(self, path, body):
        return body.get("stream", False)

    def request_with(self, *more):
        """A system turn, three of text, then `more` in this format."""
        path, body = self.request(("user", "Hi"), ("assistant", "Hello"), ("user", "How many?"))
        (body.get("messages") or body.get("contents") or body["input"]).extend(more)
        return path, body

    def stream(self, said):
        return b"".join(self.frames(said))


class Chat(Dialect):
    name, suffix = "openai-chat", "/chat/completions"
    error = sse({"error": {"message": "overloaded"}})

    def request(self, *turns, system="Be brief.", stream=False):
        messages = [{"role": role, "content": text} for role, text in (("system", system), *turns)]
        return "/v1/chat/completions", {"model": "m", "messages": messages, "stream": stream}

    def limit(self, body):
        return body.get("max_tokens") or body.get("max_completion_tokens")

    def _reply(self, kind, field, message, finish=None):
        reason = {"refusal": "content_filter"}.get(finish, finish)
        reply = {"id": "r1", "object": kind, "created": 0, "model": "m"}
        reply["choices"] = [{"index": 0, field: message, "finish_reason": reason}]
        usage = {"prompt_tokens": 40, "completion_tokens": 20, "total_tokens": 60}
        return reply | {"usage": usage if finish else None}

    def plain(self, said):
        message = {"role": "assistant", "content": said.text, "reasoning_content": said.reasoning}
        if said.call:
            function = {"name": "decide", "arguments": json.dumps(said.call)}
            message["tool_calls"] = [{"id": "c1", "type": "function", "function": function}]
        return self._reply("chat.completion", "message", message, said.finish)

    def frames(self, said):
        deltas = [{"role": "assistant"}, *({"reasoning_content": piece} for piece in pieces(said.reasoning))]
        deltas += [{"content": piece} for piece in pieces(said.text)]
        if said.call:
            parts = [{"name": "decide"}, *({"arguments": piece} for piece in pieces(json.dumps(said.call)))]
            deltas += [{"tool_calls": [{"index": 0, "function": part}]} for part in parts]
        frames = [sse(self._reply("chat.completion.chunk", "delta", delta)) for delta in deltas]
        return [*frames, sse(self._reply("chat.completion.chunk", "delta", {}, said.finish))]

    def stream(self, said):
        return super().stream(said) + b"data: [DONE]\n\n"


class Responses(Dialect):
    name, suffix = "openai-responses", "/responses"
    error = sse({"type": "response.failed", "response": {"status": "failed", "output": []}}, named=True)

    def request(self, *turns, system="Be brief.", stream=False):
        items = [{"role": role, "content": text} for role, text in turns]
        given = turns[0][1] if len(turns) == 1 and turns[0][0] == "user" else items
        return "/v1/responses", {"model": "m", "instructions": system, "input": given, "stream": stream}

    def limit(self, body):
        return body.get("max_output_tokens")

    def plain(self, said):
        summary = [{"type": "summary_text", "text": said.reasoning}]
        content = [{"type": "output_text", "text": said.text, "annotations": []}]
        output = [
            {"type": "reasoning", "id": "rs_1", "summary": summary},
            {
                "type": "message",
                "id": "msg_1",
                "role": "assistant",
                "status": "completed",
                "content": content,
            },
        ]
        if said.call:
            output.append({"type": "function_call", "name": "decide", "arguments": json.dumps(said.call)})
        reason = {"length": "max_output_tokens", "refusal": "content_filter"}.get(said.finish)
        return {
            "id": "r1",
            "object": "response",
            "created_at": 0,
            "model": "m",
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": output,
            "usage": {"input_tokens": 40, "output_tokens": 20, "total_tokens": 60},
        }

    def frames(self, said):
        whole = self.plain(said)
        events = [{"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}]
        events += [{"type": "response.output_text.delta", "delta": piece} for piece in pieces(said.text)]
        events += [{"type": "response.output_item.done", "item": item} for item in whole["output"]]
        events.append({"type": f"response.{whole['status']}", "response": whole})
        return [sse(event, named=True) for event in events]


CLAUDE_STOPS = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}


class Anthropic(Dialect):
    name, suffix = "anthropic-messages", "/messages"
    error = sse({"type": "error", "error": {"type": "overloaded_error"}}, named=True)

    def request(self, *turns, system="Be brief.", stream=False):
        messages = [{"role": role, "content": [{"type": "text", "text": text}]} for role, text in turns]
        body = {"model": "m", "max_tokens": 4096, "system": system, "messages": messages, "stream": stream}
        return "/v1/messages", body

    def limit(self, body):
        return body["max_tokens"]

    def plain(self, said):
        content = [{"type": "thinking", "thinking": said.reasoning, "signature": "s"}] * bool(said.reasoning)
        content.append({"type": "text", "text": said.text})
        if said.call:
            content.append({"type": "tool_use", "id": "c1", "name": "decide", "input": said.call})
        usage = {"input_tokens": 10, "cache_read_input_tokens": 30, "output_tokens": 20}
        reply = {"id": "r1", "type": "message", "role": "assistant", "model": "m", "content": content}
        return reply | {"stop_reason": CLAUDE_STOPS[said.finish], "usage": usage}

    def frames(self, said):
        whole = self.plain(said)
        opening = {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
        events = [{"type": "message_start", "message": whole | opening}, {"type": "ping"}]
        for index, block in enumerate(whole["content"]):
            if (kind := block["type"]) == "tool_use":
                empty = block | {"input": {}}
                deltas = [
                    {"type": "input_json_delta", "partial_json": p} for p in pieces(json.dumps(said.call))
                ]
            else:
                empty = block | {kind: ""}
                deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces(block[kind])]
            events.append({"type": "content_block_start", "index": index, "content_block": empty})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        delta = {"stop_reason": whole["stop_reason"]}
        events.append({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 20}})
        return [sse(event, named=True) for event in (*events, {"type": "message_stop"})]


class Gemini(Dialect):
    name, suffix = "gemini", "enerateContent"
    error = sse({"error": {"code": 503, "message": "overloaded"}})

    def request(self, *turns, system="Be brief.", stream=False):
        contents = [{"role": r.replace("assistant", "model"), "parts": [{"text": text}]} for r, text in turns]
        path = "/v1beta/models/m:" + ("streamGenerateContent?alt=sse" if stream else "generateContent")
        return path, {"systemInstruction": {"parts": [{"text": system}]}, "contents": contents}

    def streams(self, path, body):
        return "streamGenerateContent" in path

    def limit(self, body):
        return body["generationConfig"]["maxOutputTokens"]

    def _reply(self, parts, finish=None):
        candidate = {"content": {"role": "model", "parts": parts}}
        if finish:
            candidate["finishReason"] = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[finish]
        usage = {"promptTokenCount": 40, "candidatesTokenCount": 15, "thoughtsTokenCount": 5}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "m", "responseId": "r1"}

    def _parts(self, said):
        parts = [{"text": piece, "thought": True} for piece in pieces(said.reasoning)]
        parts += [{"text": piece} for piece in pieces(said.text)]
        return parts + ([{"functionCall": {"name": "decide", "args": said.call}}] if said.call else [])

    def plain(self, said):
        return self._reply(self._parts(said), said.finish)

    def events(self, said):
        return [
            *(self._reply([part]) for part in self._parts(said)),
            self._reply([{"text": ""}], said.finish),
        ]

    def frames(self, said):
        return [b"data: " + encoded(event) + b"\r\n\r\n" for event in self.events(said)]


class Ollama(Dialect):
    name, suffix = "ollama", "/api/chat"
    stream_type = "application/x-ndjson"
    error = b'{"error": "out of memory"}\n'

    def request(self, *turns, **options):
        return "/api/chat", Chat().request(*turns, **options)[1]

    def streams(self, path, body):
        return body.get("stream", True)

    def limit(self, body):
        return body["options"]["num_predict"]

    def _reply(self, finish=None, **message):
        reply = {
            "model": "m",
            "message": {"role": "assistant", "content": ""} | message,
            "done": bool(finish),
        }
        return reply | ({"done_reason": finish, "prompt_eval_count": 40, "eval_count": 20} if finish else {})

    def _calls(self, said):
        return {"tool_calls": [{"function": {"name": "decide", "arguments": said.call}}]} if said.call else {}

    def plain(self, said):
        return self._reply(said.finish, content=said.text, thinking=said.reasoning, **self._calls(said))

    def frames(self, said):
        events = [self._reply(thinking=piece) for piece in pieces(said.reasoning)]
        events += [self._reply(content=piece) for piece in pieces(said.text)]
        return [encoded(event) + b"\n" for event in (*events, self._reply(said.finish, **self._calls(said)))]


class Bedrock(Dialect):
    name, suffix = "bedrock-converse", "/converse"
    stream_type = "application/vnd.amazon.eventstream"
    error = aws_message("throttlingException", {"message": "slow down"}, "exception")

    def request(self, *turns, system="Be brief.", stream=False):
        messages = [{"role": role, "content": [{"text": text}]} for role, text in turns]
        return "/model/m/converse" + "-stream" * stream, {"system": [{"text": system}], "messages": messages}

    def streams(self, path, body):
        return path.endswith("-stream")

    def limit(self, body):
        return body["inferenceConfig"]["maxTokens"]

    def plain(self, said):
        content = [{"reasoningContent": {"reasoningText": {"text": said.reasoning}}}, {"text": said.text}]
        if said.call:
            content.append({"toolUse": {"toolUseId": "c1", "name": "decide", "input": said.call}})
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": (CLAUDE_STOPS | {"refusal": "guardrail_intervened"})[said.finish],
            "usage": {"inputTokens": 10, "cacheReadInputTokens": 30, "outputTokens": 20, "totalTokens": 60},
        }

    def events(self, said):
        def deltas(index, contents):
            return [{"contentBlockDelta": {"contentBlockIndex": index, "delta": each}} for each in contents]

        events = [{"messageStart": {"role": "assistant"}}]
        events += deltas(0, ({"reasoningContent": {"text": piece}} for piece in pieces(said.reasoning)))
        events += deltas(1, ({"text": piece} for piece in pieces(said.text)))
        if said.call:
            start = {"toolUse": {"toolUseId": "c1", "name": "decide"}}
            events.append({"contentBlockStart": {"contentBlockIndex": 2, "start": start}})
            events += deltas(2, ({"toolUse": {"input": piece}} for piece in pieces(json.dumps(said.call))))
        return [*events, {"messageStop": {"stopReason": self.plain(said)["stopReason"]}}]

    def frames(self, said):
        return [aws_message(*pair) for event in self.events(said) for pair in event.items()]

    def stream(self, said):
        return super().stream(said) + aws_message("metadata", {"usage": self.plain(said)["usage"]})


DIALECTS = CHAT, RESPONSES, ANTHROPIC, GEMINI, OLLAMA, BEDROCK = (
    Chat(),
    Responses(),
    Anthropic(),
    Gemini(),
    Ollama(),
    Bedrock(),
)
