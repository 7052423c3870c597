"""How well flags are grouped into problems."""
