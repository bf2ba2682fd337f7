"""Verdicts, notes, rights and lists: their API, and the pages that call it."""
