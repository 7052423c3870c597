"""Application cases, audited against a real model."""
