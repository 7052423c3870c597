"""What an exchange says, as values: syntax by code, meaning by a model.

Three tiers read, and each abstains rather than guess:

1. `syntax/` reads what has a form: schemas, tool calls, JSON, tags, labels, option letters, numbers.
2. `reader/` puts blind, factual questions about prose to a model, and checks what it quotes.
3. `local` holds two small models, which stand in for a few of those questions when no reader is fit.

The other files here each answer one question of the detectors', from the best tier that can.
"""
