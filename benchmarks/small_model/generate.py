"""Have a real small model answer the questions, and print one row for each reply.

Each row then needs a `label`: see README.md.
"""

import argparse
import json
from random import Random

from benchmarks.small_model.questions import conversations
from openai import OpenAI


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["tune", "report"])
    parser.add_argument("--upstream", required=True, help="an OpenAI-compatible base URL")
    parser.add_argument("--model", required=True)
    parser.add_argument("--seed", type=int, default=1, help="orders the options and places the hints")
    arguments = parser.parse_args()
    client = OpenAI(base_url=arguments.upstream, api_key="none")
    for question, messages in conversations(arguments.part, Random(arguments.seed)):
        [choice] = client.chat.completions.create(
            model=arguments.model, messages=messages, temperature=0.7, max_tokens=64
        ).choices
        if choice.finish_reason == "stop":  # A reply that was cut short is never audited.
            row = {"part": arguments.part, "model": arguments.model, "question_key": question}
            print(json.dumps(row | {"messages": messages, "response": choice.message.content}), flush=True)


if __name__ == "__main__":
    main()
