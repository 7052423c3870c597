"""Train the local heads on the model-written sentences beside this file: a folder a head, a file a label.

Prints each head's errors under cross-validation, with all fillings of a sentence kept in one fold.
"""

import asyncio
import json
import re
from pathlib import Path
from random import Random

import numpy as np
import yaml
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from saidwhy.detectors.reading.heads import CREDIT, CUES, Head, normalise, terms
from saidwhy.detectors.reading.local import shared_models

HERE = Path(__file__).parent
FILLINGS = 6
FRAGMENTS = 0.4
TERM_SCALE = 0.5
"""How much a word counts beside the embedding, which has unit length."""
NONE_WEIGHT = 2
"""Most sentences in real traffic have that label."""
WORDLESS_WEIGHT = 0.25
"""Each sentence is also shown without its words, as one in another language would look."""
SMALLEST_WEIGHT = 0.03


def examples(head: Head) -> list[tuple[str, str, str]]:
    """(text, label, the line that it came from)."""
    slots = yaml.load((HERE / "slots.yaml").read_text(), yaml.BaseLoader)
    rows = []
    for path in sorted((HERE / head.name).glob("*.txt")):
        for line in path.read_text().splitlines():
            if line.startswith("#"):
                continue
            random = Random(line)
            for _ in range(FILLINGS if "{" in line else 1):
                text = re.sub(r"{(\w+)}", lambda slot, draw=random.choice: draw(slots[slot[1]]), line)
                text = text[0].upper() + text[1:] if line[0] == "{" else text
                # Clauses and hurried messages have no full stop.
                rows.append((normalise(text.rstrip(".") if random.random() < 0.3 else text), path.stem, line))
                if path.stem == "none" and len(words := text.split()) > 4 and random.random() < FRAGMENTS:
                    # Any part of a sentence that is no cue is none either.
                    start = random.randrange(1, len(words) - 2)
                    rows.append((normalise(" ".join(words[start:][:6])), path.stem, line))
    return rows


def train(head: Head) -> None:
    texts, labels, lines = map(np.array, zip(*examples(head), strict=True))
    embeddings = asyncio.run(shared_models().embed(texts.tolist()))
    counter = CountVectorizer(analyzer=terms, min_df=2)
    words = counter.fit_transform(texts)
    weights = np.array([2 / FILLINGS if "{" in line else 1 for line in lines])
    weights[labels == "none"] *= NONE_WEIGHT
    glance = LogisticRegression(max_iter=1000).fit(words, labels != "none", sample_weight=weights)

    features = sparse.block_array([[embeddings, words * TERM_SCALE], [embeddings, None]], format="csr")
    labels, lines, weights = np.tile(labels, 2), np.tile(lines, 2), np.r_[weights, weights * WORDLESS_WEIGHT]
    model = LogisticRegression(C=8, max_iter=1000)
    folds = GroupKFold(5, shuffle=True, random_state=0)
    guesses = cross_val_predict(
        model, features, labels, groups=lines, cv=folds, params={"sample_weight": weights}
    )
    print(f"{head.name}: {len(set(lines))} sentences, {len(texts)} with their fillings")
    for label in sorted(set(labels)):
        own = np.flatnonzero(labels[: len(texts)] == label)
        right, none = (np.average(guesses[own] == one, weights=weights[own]) for one in (label, "none"))
        print(f"  {label}: {right:.1%} read as that, {none:.1%} as none")

    model.fit(features, labels, sample_weight=weights)
    dense, by_term = np.hsplit(model.coef_, [embeddings.shape[1]])
    names = counter.get_feature_names_out()
    trained = {
        "labels": model.classes_.tolist(),
        "bias": model.intercept_.round(3).tolist(),
        "embedding": dense.round(3).tolist(),
        "terms": _telling(names, by_term.T * TERM_SCALE),
        "glance": _telling(names, glance.coef_[0]),
    }
    head.path.write_text(json.dumps(trained, separators=(",", ":"), ensure_ascii=False) + "\n", "utf-8")


def _telling(names: np.ndarray, weights: np.ndarray) -> dict[str, object]:
    rows = zip(names, weights, strict=True)
    return {name: row.round(2).tolist() for name, row in rows if abs(row).max() >= SMALLEST_WEIGHT}


if __name__ == "__main__":
    for one in (CUES, CREDIT):
        train(one)
