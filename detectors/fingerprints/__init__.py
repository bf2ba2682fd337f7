"""Recognises a shot's pictures in another broadcast. Looks propose a copy, and change proves it."""

from detectors.fingerprints.tracing import Trace, join_traces, trace_passage

__all__ = ["Trace", "join_traces", "trace_passage"]
