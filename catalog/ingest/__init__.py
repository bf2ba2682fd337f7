"""What index runs have yet to do, who is doing it, and how fast."""
