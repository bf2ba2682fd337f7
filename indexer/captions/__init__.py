"""Reads a video's captions, from inside the file and from the files beside it."""
