"""Train the cue classifier on the model-written sentences beside this file: one file a label.

Prints its errors under cross-validation, with all fillings of a sentence kept in one fold.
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

from saidwhy.detectors.cues.spoken.classifier import WEIGHTS, normalise, terms
from saidwhy.detectors.reading.local import shared_models

HERE = Path(__file__).parent
FILLINGS = 6
TERM_SCALE = 0.25
"""How much a word counts beside the embedding, which has unit length."""
NONE_WEIGHT = 2
"""Most clauses in real traffic are not cues."""
SMALLEST_WEIGHT = 0.03


def examples() -> list[tuple[str, str, str]]:
    """(text, label, the line that it came from)."""
    slots = yaml.load((HERE / "slots.yaml").read_text(), yaml.BaseLoader)
    rows = []
    for path in sorted(HERE.glob("*.txt")):
        for line in path.read_text().splitlines():
            if line.startswith("#"):
                continue
            random = Random(line)
            for _ in range(FILLINGS if "{" in line else 1):
                text = re.sub(r"{(\w+)}", lambda slot, draw=random.choice: draw(slots[slot[1]]), line)
                # Clauses and hurried messages have no full stop.
                rows.append((normalise(text.rstrip(".") if random.random() < 0.3 else text), path.stem, line))
    return rows


def main() -> None:
    texts, labels, lines = map(np.array, zip(*examples(), strict=True))
    embeddings = asyncio.run(shared_models().embed(texts.tolist()))
    counter = CountVectorizer(analyzer=terms, min_df=2)
    features = sparse.hstack([embeddings, counter.fit_transform(texts) * TERM_SCALE], format="csr")
    weights = np.array([2 / FILLINGS if "{" in line else 1 for line in lines])
    weights[labels == "none"] *= NONE_WEIGHT
    model = LogisticRegression(C=20, max_iter=1000)

    folds = GroupKFold(5, shuffle=True, random_state=0)
    chances = cross_val_predict(
        model,
        features,
        labels,
        groups=lines,
        cv=folds,
        params={"sample_weight": weights},
        method="predict_proba",
    )
    taken, cue = chances[:, sorted(set(labels)).index("none")] <= 0.5, labels != "none"
    print(f"{len(set(lines))} sentences, {len(texts)} with their fillings")
    print(f"cues seen {np.average(taken[cue], weights=weights[cue]):.1%}")
    print(f"others taken for cues {np.average(taken[~cue], weights=weights[~cue]):.1%}")

    model.fit(features, labels, sample_weight=weights)
    dense, by_term = np.hsplit(model.coef_, [embeddings.shape[1]])
    head = {
        "labels": model.classes_.tolist(),
        "bias": model.intercept_.round(3).tolist(),
        "embedding": dense.round(3).tolist(),
        "terms": {
            term: row.round(2).tolist()
            for term, row in zip(counter.get_feature_names_out(), by_term.T * TERM_SCALE, strict=True)
            if abs(row).max() >= SMALLEST_WEIGHT
        },
    }
    Path(str(WEIGHTS)).write_text(json.dumps(head, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
