"""Finds the key frames that score highest, without reading every vector.

The index is a cache of immutable segments. SQL scores its best candidates, and those that are
hits or not by the rounding, and every video that no segment holds in its present state.

updating -> building -> segment -> coverage (by the roster) -> candidates -> searching
"""
