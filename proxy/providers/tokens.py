"""Input tokens of a request, without the model's tokeniser: a bound to reserve and an estimate to plan by."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from saidwhy.proxy.providers.bodies import Json

BYTES_A_TOKEN = 4
"""In English. The bound takes one, which no tokeniser goes below."""
_PUNCTUATION = 3
"""Around each JSON value, as templates write tool schemas out."""
# What a provider adds unseen: a chat template, a default system prompt, instructions for tools.
_HIDDEN_BOUND, _HIDDEN_TOOLS_BOUND, _HIDDEN_TOOLS_ESTIMATE = 256, 1024, 100
_EDIT_BOUND = 32
"""An edit can add a turn, and changes how the text beside it is split."""
_IMAGE_BOUND, _IMAGE_ESTIMATE = 16_384, 1_200
_MINI_IMAGE_BOUND = 48_200
"""gpt-4o-mini counts an image 33 times over."""
_FILE_BOUND, _FILE_ESTIMATE = 100_000, 3_000
_FILE_BYTES_BOUND, _FILE_BYTES_ESTIMATE = 4, 100
"""Characters of base64 to a token, in a document or a recording."""

_IMAGE_TYPES = ("image", "image_url", "input_image")
_FILE_TYPES = ("file", "input_file", "input_audio", "audio_url", "video_url", "input_video", "document_url")


def tokens_in(*texts: str | None) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts if text) // BYTES_A_TOKEN


@dataclass
class _Contents:
    text_bytes: int = 0
    images: int = 0
    files: list[int] = field(default_factory=list)
    """The size of each as sent, which is next to nothing for a link or an id."""

    def add(self, node: Any) -> None:
        self.text_bytes += _PUNCTUATION
        if isinstance(node, list):
            for item in node:
                self.add(item)
        elif not isinstance(node, dict):
            self.text_bytes += _size(str(node))
        elif (kind := _media(node)) == "image":
            self.images += 1
        elif kind == "file":
            self.files.append(len(str(node)))
        else:
            for key, value in node.items():
                if key == "images" and "role" in node and isinstance(value, list):  # Ollama
                    self.images += len(value)
                else:
                    self.text_bytes += _size(key)
                    self.add(value)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _media(block: Json) -> str | None:
    """`image` or `file`, if this content block is one, in any API's spelling."""
    match block:
        case {"mimeType": str(mime)} | {"mime_type": str(mime)} if block.keys() & {
            "data",
            "fileUri",
            "file_uri",
        }:
            return "image" if mime.startswith("image/") else "file"
        case {"fileUri": str()} | {"file_uri": str()}:
            return "file"
        case {"type": "document", "source": {"type": "base64" | "url" | "file"}}:
            return "file"
        case {"format": str(form), "source": {"bytes": _} | {"s3Location": _}}:  # Bedrock
            return "image" if form in ("png", "jpeg", "gif", "webp") else "file"
    if block.get("type") in _IMAGE_TYPES:
        return "image"
    return "file" if block.get("type") in _FILE_TYPES else None


def count_input(body: Json, model: str, served: int | None, added: Sequence[str]) -> tuple[int, int]:
    """The bound and the estimate. `served` is the provider's count before the texts in `added` were added."""
    contents = _Contents()
    contents.add(body)
    tools = any(body.get(name) for name in ("tools", "functions", "toolConfig"))
    text_bound = contents.text_bytes + _HIDDEN_BOUND + tools * _HIDDEN_TOOLS_BOUND
    if served:
        # Ollama leaves cached text out of its count, so that count alone is no bound.
        media_bound = served if contents.images or contents.files else 0
        sizes = [_size(text) for text in added]
        edited = served + sum(sizes) + _EDIT_BOUND * (len(added) + 1)
        return max(text_bound + media_bound, edited), served + sum(sizes) // BYTES_A_TOKEN

    bound = text_bound + contents.images * (_MINI_IMAGE_BOUND if "4o-mini" in model else _IMAGE_BOUND)
    estimate = contents.text_bytes // BYTES_A_TOKEN + tools * _HIDDEN_TOOLS_ESTIMATE
    estimate += contents.images * _IMAGE_ESTIMATE
    for size in contents.files:
        bound += max(_FILE_BOUND, size // _FILE_BYTES_BOUND)
        estimate += max(_FILE_ESTIMATE, size // _FILE_BYTES_ESTIMATE)
    return bound, estimate
