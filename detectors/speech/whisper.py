"""Turns utterances into timed words.

Utterances are packed into Whisper's windows of 30 seconds without the pauses between them. Each
window is encoded once, and its words are timed by the model's attention, since Whisper's own
timestamps would run across those pauses.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio

from detectors.speech.allocator import keep_freed_memory
from detectors.speech.voices import PADDING, RATE, Samples, Utterance

WINDOW = 30 * RATE
BATCH = 4
"""Windows decoded together. One alone spends most of its time fetching weights from memory."""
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


class Text(NamedTuple):
    tokenizer: Tokenizer
    tokens: list[int]
    score: float
    """The mean log probability of its tokens."""
    no_speech: float


class Whisper:
    def __init__(self, converted: Path) -> None:
        keep_freed_memory()
        self._model = WhisperModel(str(converted), "cpu", compute_type="int8", cpu_threads=1)

    def words(self, utterances: Iterable[Utterance], language: str | None = None) -> Iterator[Word]:
        heard: Counter[str] = Counter()
        waiting = windows(utterances)
        while batch := list(islice(waiting, BATCH)):
            sounds = [np.concatenate([each.samples for each in window]) for window in batch]
            for window, words in zip(batch, self._words_of(sounds, language, heard), strict=True):
                yield from _in_the_video(words, window)

    def _words_of(
        self, sounds: list[Samples], stated: str | None, heard: Counter[str]
    ) -> Iterator[list[Word]]:
        """`heard` counts the windows so far by their likeliest language."""
        features = (pad_or_trim(self._model.feature_extractor(samples)) for samples in sounds)
        encodings = [self._model.encode(each) for each in features]
        choices = [[stated] if stated else self._languages(each, heard) for each in encodings]
        together = np.concatenate([np.asarray(each) for each in encodings])
        firsts = self._decode(StorageView.from_array(together), [each[0] for each in choices])
        for samples, encoded, languages, first in zip(
            sounds, encodings, choices, firsts, strict=True
        ):
            seconds = len(samples) / RATE
            text = _best(chain([first], self._retries(encoded, languages)), seconds)
            words = self._timed(text, encoded, len(samples)) if text else []
            done = words[-1].end if words else 0.0
            if 1 < done < seconds - UNHEARD_SECONDS:
                (rest,) = self._words_of([samples[round(done * RATE) :]], stated, heard)
                words += [w._replace(start=w.start + done, end=w.end + done) for w in rest]
            yield words

    def _languages(self, encoded: StorageView, heard: Counter[str]) -> list[str]:
        """Those worth trying, in turn."""
        ranked = self._model.model.detect_language(encoded)[0]
        likely = [token.strip("<|>") for token, share in ranked[:2] if share >= ranked[0][1] / 10]
        usual = [code for code, _ in heard.most_common(1) if ranked[0][1] < SURE_LANGUAGE]
        heard[likely[0]] += 1
        return list(dict.fromkeys([*usual, *likely]))

    def _retries(self, encoded: StorageView, languages: list[str]) -> Iterator[Text]:
        for language in languages[1:]:
            yield from self._decode(encoded, [language])
        yield from self._decode(encoded, languages[:1], with_timestamps=True)
        yield from self._decode(encoded, languages[:1], no_repeats_of=4)

    def _decode(
        self,
        encoded: StorageView,
        languages: list[str],
        with_timestamps: bool = False,
        no_repeats_of: int = 0,
    ) -> list[Text]:
        """Greedily. `languages` has one for each window."""
        tokenizers = [Tokenizer(self._model.hf_tokenizer, True, "transcribe", c) for c in languages]
        results = self._model.model.generate(
            encoded,
            [
                each.sot_sequence + [each.no_timestamps] * (not with_timestamps)
                for each in tokenizers
            ],
            beam_size=1,
            no_repeat_ngram_size=no_repeats_of,
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [
            Text(
                tokenizer,
                [token for token in result.sequences_ids[0] if token < tokenizer.eot],
                result.scores[0],
                result.no_speech_prob,
            )
            for tokenizer, result in zip(tokenizers, results, strict=True)
        ]

    def _timed(self, text: Text, encoded: StorageView, sample_count: int) -> list[Word]:
        frames = sample_count // self._model.feature_extractor.hop_length
        (aligned,) = self._model.find_alignment(text.tokenizer, [text.tokens], encoded, frames)
        language = text.tokenizer.language_code
        return [Word(each["start"], each["end"], each["word"], language) for each in aligned]


def _best(attempts: Iterator[Text], seconds: float) -> Text | None:
    """The first that goes well, or else the best that does not look invented."""
    doubtful: list[Text] = []
    for text in attempts:
        sparse = len(text.tokens) < FEWEST_TOKENS_A_SECOND * seconds
        if sparse or get_compression_ratio(text.tokenizer.decode(text.tokens)) > LOOPING_RATIO:
            continue
        if text.score >= GOOD_SCORE:
            return text
        if text.score >= LEAST_SCORE and text.no_speech < NO_SPEECH:
            doubtful.append(text)
    return max(doubtful, key=lambda text: text.score, default=None)


def _in_the_video(words: list[Word], window: list[Utterance]) -> Iterator[Word]:
    """Puts the pauses back."""
    edges = [0.0, *accumulate(len(each.samples) / RATE for each in window)]
    for word in words:
        # A word's start takes in the pause before it, so its end tells where it belongs.
        place = max(word.end - PADDING, (word.start + word.end) / 2)
        number = min(bisect_right(edges, place), len(window)) - 1
        first, last = edges[number] + PADDING, edges[number + 1] - PADDING
        shift = window[number].start - edges[number]
        start, end = (float(max(first, min(time, last))) + shift for time in word[:2])
        yield word._replace(start=start, end=end)


def windows(utterances: Iterable[Utterance]) -> Iterator[list[Utterance]]:
    window: list[Utterance] = []
    for utterance in utterances:
        if sum(len(each.samples) for each in (*window, utterance)) > WINDOW:
            yield window
            window = []
        window.append(utterance)
    if window:
        yield window
