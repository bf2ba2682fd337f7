"""The optional passes after analysis: speech and on-screen text."""
