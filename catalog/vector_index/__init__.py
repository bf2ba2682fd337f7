"""Finds the key frames that score highest, without reading every vector.

The index is a cache of immutable segments. It only names candidates: each result and its score
come from SQL, and so does every video that no segment holds in its present state.

updating -> building -> segment -> coverage (by the roster) -> candidates -> searching
"""
