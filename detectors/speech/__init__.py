"""Whisper on CTranslate2: sound as timed lines of text. Running it needs the `speech` extra."""
