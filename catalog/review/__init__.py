"""People's work: verdicts, notes, rights and lists.

All of it is tied to a video and a time range, so it outlives indexing the video again. Functions
take a connection, and those that change something need one from `Archive.writing`.
"""
