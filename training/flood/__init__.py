"""Fits and measures the flood probability."""
