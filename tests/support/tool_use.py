"""A call to `look`, and its result, as entries of each format's history."""

CALL = {"role": "assistant", "tool_calls": [{"function": {"name": "look", "arguments": "{}"}}]}
TOOL_USE = {
    "openai-chat": [CALL, {"role": "tool", "content": "Stock: 3"}],
    "ollama": [CALL, {"role": "tool", "content": "Stock: 3"}],
    "openai-responses": [
        {"type": "function_call", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "output": "Stock: 3"},
    ],
    "anthropic-messages": [
        {"role": "assistant", "content": [{"type": "tool_use", "name": "look", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "Stock: 3"}]},
    ],
    "gemini": [
        {"role": "model", "parts": [{"functionCall": {"name": "look"}}]},
        {
            "role": "user",
            "parts": [{"functionResponse": {"name": "look", "response": {"result": "Stock: 3"}}}],
        },
    ],
    "bedrock-converse": [
        {"role": "assistant", "content": [{"toolUse": {"name": "look", "input": {}}}]},
        {"role": "user", "content": [{"toolResult": {"content": [{"text": "Stock: 3"}]}}]},
    ],
}
