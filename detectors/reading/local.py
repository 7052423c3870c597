"""Two small models that run on this machine: one embeds text in fifty languages, one infers in English."""

import asyncio
import hashlib
import logging
import os
import warnings
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.reader.asking import is_withheld

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")

log = logging.getLogger(__name__)

_CACHED = 20_000
_RETRY_SECONDS = 300
_HUB_SECONDS = 3
_SMALLEST_VOCABULARY = 1_000
_CHARACTERS = 2_000
"""More than a model's window holds; cutting first spares the tokeniser."""


@dataclass(frozen=True)
class Weights:
    name: str
    revision: str
    """Pinned, because thresholds are tuned to these very weights."""
    loader: str

    @property
    def on_disk(self) -> bool:
        """In a folder of that name, or in the hub's cache. It loads no library that is slow to import."""
        from huggingface_hub.constants import HF_HUB_CACHE

        cache = Path(os.environ.get("SENTENCE_TRANSFORMERS_HOME") or HF_HUB_CACHE)
        snapshot = cache / f"models--{self.name.replace('/', '--')}" / "snapshots" / self.revision
        return Path(self.name).is_dir() or snapshot.is_dir()


EMBEDDER = Weights(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "SentenceTransformer",
)
INFERRER = Weights(
    "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24", "CrossEncoder"
)


class Inference(NamedTuple):
    """How a premise bears on a hypothesis. The three probabilities add up to one."""

    entailment: float
    neutral: float
    contradiction: float


class LocalModels:
    """Each model is loaded when it is first needed, so an audit that needs neither never imports torch."""

    def __init__(
        self, embedder: Weights = EMBEDDER, inferrer: Weights = INFERRER, *, wanted: bool = True
    ) -> None:
        self._embedder, self._inferrer = embedder, inferrer
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="local-models")
        self._models: dict[Weights, Any] = {}
        self._failures: dict[Weights, tuple[float, str]] = {}
        self._results: OrderedDict[bytes, Any] = OrderedDict()
        self.installed = wanted and find_spec("sentence_transformers") is not None

    @property
    def versions(self) -> dict[str, str]:
        models = {"embedder": self._embedder, "nli": self._inferrer} if self.installed else {}
        return {role: f"{weights.name}@{weights.revision[:7]}" for role, weights in models.items()}

    @property
    def missing(self) -> list[str]:
        """Those that would have to be downloaded."""
        return [one.name for one in (self._embedder, self._inferrer) if self.installed and not one.on_disk]

    def load(self) -> None:
        """Load both models now, downloading them if need be. Blocks."""
        for weights in (self._embedder, self._inferrer):
            self._thread.submit(self._model, weights).result()

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One row of unit length for each text."""
        rows = await self._run(self._embed, [_fit(text) for text in texts])
        import numpy as np

        return np.array(rows, dtype=np.float32)

    async def nli(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """For each (premise, hypothesis). A pair is cut to 512 tokens, from the end of its longer text."""
        return await self._run(self._infer, [(_fit(a), _fit(b)) for a, b in pairs])

    def require(self) -> None:
        """Raises `Inconclusive` if they are off or not installed."""
        if not self.installed:
            raise Inconclusive(
                "reader_unavailable",
                "Reading this needs the local models, which are off or not installed (the `local` extra).",
            )

    async def _run(self, compute: Callable[[list[T]], Sequence[Any]], inputs: list[T]) -> list[Any]:
        self.require()
        return await asyncio.wrap_future(self._thread.submit(self._remembered, compute, inputs))

    def _remembered(self, compute: Callable[[list[T]], Sequence[Any]], inputs: list[T]) -> list[Any]:
        # Keyed by digest, so that conversation text does not outlive its audit.
        keys = [hashlib.blake2b(ascii(one).encode(), digest_size=16).digest() for one in inputs]
        if new := {key: one for key, one in zip(keys, inputs, strict=True) if key not in self._results}:
            self._results.update(zip(new, compute(list(new.values())), strict=True))
        results = [self._results[key] for key in keys]
        for key in keys:
            self._results.move_to_end(key)
        while len(self._results) > _CACHED:
            self._results.popitem(last=False)
        return results

    def _embed(self, texts: list[str]) -> list[Any]:
        rows = self._model(self._embedder).encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return [row.copy() for row in rows]

    def _infer(self, pairs: list[tuple[str, str]]) -> list[Inference]:
        model = self._model(self._inferrer)
        columns = [model.config.label2id[label] for label in Inference._fields]
        rows = model.predict(pairs, batch_size=8, apply_softmax=True, show_progress_bar=False)
        return [Inference(*row[columns].tolist()) for row in rows]

    def _model(self, weights: Weights) -> Any:
        self.require()
        if weights not in self._models:
            # A download that has just failed would hold up every audit if each tried it again.
            retry_at, message = self._failures.get(weights, (0.0, ""))
            if monotonic() < retry_at:
                raise Inconclusive("reader_unavailable", message)
            try:
                self._models[weights] = _load(weights)
            except Exception as error:
                cause = f"{type(error).__name__}: {error}".splitlines()[0]
                message = f"The local model {weights.name} could not be loaded ({cause})."
                log.warning(
                    "%s Until it can be, most cues are missed where no model is fit to read.", message
                )
                self._failures[weights] = monotonic() + _RETRY_SECONDS, message
                raise Inconclusive("reader_unavailable", message) from error
        return self._models[weights]


def _fit(text: str) -> str:
    """JSON can carry half a surrogate pair, which the tokenisers refuse."""
    return text[:_CHARACTERS].encode(errors="replace").decode()


def _load(weights: Weights) -> Any:
    if not weights.on_disk:  # Before torch takes its time and memory for nothing.
        _check_hub(weights)
        log.info("downloading the local model %s", weights.name)
    with warnings.catch_warnings(action="ignore"):
        import sentence_transformers
        import torch
        import transformers

        torch.set_num_threads(1)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        for name in ("sentence_transformers", "huggingface_hub"):
            logging.getLogger(name).setLevel(logging.ERROR)
        load = partial(
            getattr(sentence_transformers, weights.loader),
            weights.name,
            revision=weights.revision,
            device="cpu",
        )
        try:
            return _whole(load(local_files_only=True))
        except OSError:
            if not Path(weights.name).is_dir():
                _check_hub(weights)
            return _whole(load())


def _check_hub(weights: Weights) -> None:
    """One short try. A download would spend over a minute on retries to learn that there is no network."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    get_hf_file_metadata(
        hf_hub_url(weights.name, "config.json", revision=weights.revision), timeout=_HUB_SECONDS
    )


def _whole(model: Any) -> Any:
    """After a download that was cut short, a model loads with no vocabulary, and finds all texts alike."""
    if len(model.tokenizer) < _SMALLEST_VOCABULARY:
        raise OSError("its tokeniser's files are missing")
    return model


@cache
def shared_models() -> LocalModels:
    """One copy of the weights for the whole process."""
    return LocalModels()


RULES_ONLY = LocalModels(wanted=False)


def local_models(case: Case) -> LocalModels:
    """They only lead to experiments, so they are not loaded for an audit that may not spend."""
    return shared_models() if case.local_models and not is_withheld(case) else RULES_ONLY
