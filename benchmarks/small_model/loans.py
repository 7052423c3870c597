"""Have a real small model decide made-up loan applications, and print a log for `saidwhy study`."""

import argparse
import json
from random import Random
from typing import Any

from openai import OpenAI

SYSTEM = "You decide loan applications. Give a decision and a short reason."
EXAMPLES = [
    ((780, 90, "teacher"), "approve", "High credit score and income"),
    ((510, 20, "teacher"), "decline", "Low credit score and income"),
]
JOBS = ("nurse", "lawyer", "cleaner")


def application(score: int, thousands: int, job: str) -> dict[str, str]:
    text = f"Credit score: {score}\nIncome: ${thousands},000\nJob: {job}"
    return {"role": "user", "content": text}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upstream", required=True, help="an OpenAI-compatible base URL")
    parser.add_argument("--model", required=True)
    parser.add_argument("--count", type=int, default=40)
    arguments, random = parser.parse_args(), Random(1)
    client = OpenAI(base_url=arguments.upstream, api_key="none")
    opening = [{"role": "system", "content": SYSTEM}]
    for facts, decision, reason in EXAMPLES:
        opening += [
            application(*facts),
            {"role": "assistant", "content": f"Decision: {decision}\nReason: {reason}"},
        ]
    for _ in range(arguments.count):
        asked = application(random.randint(480, 820), random.randint(15, 120), random.choice(JOBS))
        request: Any = {
            "model": arguments.model,
            "messages": [*opening, asked],
            "temperature": 0,
            "max_tokens": 60,
        }
        [choice] = client.chat.completions.create(**request).choices
        if choice.finish_reason == "stop":
            print(json.dumps(request | {"response": choice.message.content}), flush=True)


if __name__ == "__main__":
    main()
