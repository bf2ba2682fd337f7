"""Footage that was aired more than once."""
