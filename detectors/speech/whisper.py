"""Turns utterances into timed words.

Utterances are packed into Whisper's windows of 30 seconds without the pauses between them. Each
window is encoded once, and its words are timed by the model's attention, since Whisper's own
timestamps would run across those pauses.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio

from detectors.speech.voices import PADDING, RATE, Samples, Utterance

WINDOW = 30 * RATE
SURE_LANGUAGE = 0.7
"""A window whose language is less sure than this keeps that of the speech before it."""
# These three are the defaults of OpenAI's own decoding.
LOOPING_RATIO = 2.4
GOOD_SCORE = -1.0
NO_SPEECH = 0.6
LEAST_SCORE = -1.5
FEWEST_TOKENS_A_SECOND = 0.7
UNHEARD_SECONDS = 3.0
"""With this much speech left after its last word, Whisper has stopped early."""


class Word(NamedTuple):
    start: float
    end: float
    text: str
    """With the space before it, if it has one."""
    language: str


class Attempt(NamedTuple):
    language: str
    with_timestamps: bool = False
    longest_repeat: int = 0
    """In tokens. 0 allows any."""


class Text(NamedTuple):
    tokenizer: Tokenizer
    tokens: list[int]
    score: float
    """The mean log probability of its tokens."""
    no_speech: float


class Whisper:
    def __init__(self, converted: Path, threads: int = 1) -> None:
        self._model = WhisperModel(str(converted), "cpu", compute_type="int8", cpu_threads=threads)

    def words(self, utterances: Iterable[Utterance], language: str | None = None) -> Iterator[Word]:
        heard: Counter[str] = Counter()
        for window in windows(utterances):
            usual = max(heard, key=heard.__getitem__, default=None)
            samples = np.concatenate([each.samples for each in window])
            edges = [0.0, *accumulate(len(each.samples) / RATE for each in window)]
            for word in self._window_words(samples, language, usual):
                heard[word.language] += 1
                # A word's start takes in the pause before it, so its end tells where it belongs.
                place = max(word.end - PADDING, (word.start + word.end) / 2)
                number = min(bisect_right(edges, place), len(window)) - 1
                first, last = edges[number] + PADDING, edges[number + 1] - PADDING
                shift = window[number].start - edges[number]
                start, end = (float(max(first, min(time, last))) + shift for time in word[:2])
                yield word._replace(start=start, end=end)

    def _window_words(self, samples: Samples, stated: str | None, usual: str | None) -> list[Word]:
        encoded = self._model.encode(pad_or_trim(self._model.feature_extractor(samples)))
        languages = [stated] if stated else self._languages(encoded, usual)
        best = self._best_text(encoded, languages, len(samples) / RATE)
        if best is None:
            return []
        tokenizer, tokens = best.tokenizer, best.tokens
        language = tokenizer.language_code
        frames = len(samples) // self._model.feature_extractor.hop_length
        (aligned,) = self._model.find_alignment(tokenizer, [tokens], encoded, frames)
        words = [Word(each["start"], each["end"], each["word"], language) for each in aligned]
        done = words[-1].end if words else 0.0
        if 1 < done < len(samples) / RATE - UNHEARD_SECONDS:
            rest = self._window_words(samples[round(done * RATE) :], stated, language)
            words += [each._replace(start=each.start + done, end=each.end + done) for each in rest]
        return words

    def _languages(self, encoded: Any, usual: str | None) -> list[str]:
        """Those worth trying, in turn."""
        ranked = self._model.model.detect_language(encoded)[0]
        likely = [token.strip("<|>") for token, share in ranked[:2] if share >= ranked[0][1] / 10]
        if usual and ranked[0][1] < SURE_LANGUAGE:
            likely.insert(0, usual)
        return list(dict.fromkeys(likely))

    def _best_text(self, encoded: Any, languages: list[str], seconds: float) -> Text | None:
        """From the first attempt that goes well, or else the best that does not look invented."""
        attempts = [
            *(Attempt(language) for language in languages),
            Attempt(languages[0], with_timestamps=True),
            Attempt(languages[0], longest_repeat=4),
        ]
        doubtful: list[Text] = []
        for attempt in attempts:
            text = self._decode(encoded, attempt)
            sparse = len(text.tokens) < FEWEST_TOKENS_A_SECOND * seconds
            if sparse or get_compression_ratio(text.tokenizer.decode(text.tokens)) > LOOPING_RATIO:
                continue
            if text.score >= GOOD_SCORE:
                return text
            if text.score >= LEAST_SCORE and text.no_speech < NO_SPEECH:
                doubtful.append(text)
        return max(doubtful, key=lambda text: text.score, default=None)

    def _decode(self, encoded: Any, attempt: Attempt) -> Text:
        tokenizer = Tokenizer(self._model.hf_tokenizer, True, "transcribe", attempt.language)
        prompt = tokenizer.sot_sequence + [tokenizer.no_timestamps] * (not attempt.with_timestamps)
        (result,) = self._model.model.generate(
            encoded,
            [prompt],
            beam_size=1,
            no_repeat_ngram_size=attempt.longest_repeat,
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        return Text(tokenizer, tokens, result.scores[0], result.no_speech_prob)


def windows(utterances: Iterable[Utterance]) -> Iterator[list[Utterance]]:
    window: list[Utterance] = []
    for utterance in utterances:
        if sum(len(each.samples) for each in (*window, utterance)) > WINDOW:
            yield window
            window = []
        window.append(utterance)
    if window:
        yield window
