"""What holds for any text."""

import random
import sys

import pytest

from cxrdraft.clinical.catalogue import CATALOGUE, FINDINGS
from cxrdraft.language import label_report, mask_identifiers, read_sentence, split_sentences
from cxrdraft.language.lexicon import entries

MARKS = [".", ". ", "\n", ":", "1. ", "2.5", "?", "İ", "\x00", "²", "FINDINGS:", "history:", "Dr."]


def salads(count):
    rng = random.Random(0)
    kinds = {}
    for word in entries().values():
        kind = (bool(word.findings), word.part, word.quality, word.cue, word.joint, word.role)
        kinds.setdefault(kind, []).append(word.text)
    pools = [*kinds.values(), *[MARKS] * 8]
    for _ in range(count):
        words = [rng.choice(rng.choice(pools)) for _ in range(rng.randint(0, 12))]
        yield " ".join(words).capitalize()


def test_any_text_is_read_and_masked_in_place():
    for text in salads(1500):
        assert set(label_report(text)) <= set(CATALOGUE)
        masked = mask_identifiers(text)
        assert len(masked) == len(text)
        assert not any(map(str.isdigit, masked))
        done = 0
        for start, end in split_sentences(text):
            assert done <= start < end <= len(text)
            done = end
            reading = read_sentence(text[start:end])
            if not reading.objections:
                assert reading.assertions
                assert reading.topics
                assert masked[start:end] == text[start:end], text


def test_one_unknown_word_anywhere_bars_a_sentence():
    words = ["There", "is", "mild", "edema", "but", "no", "pleural", "effusion"]
    assert not read_sentence(" ".join(words)).objections
    for stranger in ("example", "4711", "clips", "é"):
        for at in range(len(words) + 1):
            assert read_sentence(" ".join([*words[:at], stranger, *words[at:]])).objections


@pytest.mark.parametrize(
    "unit",
    [
        "no ",
        "edema, ",
        "left and ",
        "heart or ",
        "large heart ",
        "a: ",
        "1. ",
        "not seen, ",
        "[x] ",
        "no change ",
    ],
)
def test_work_grows_in_step_with_the_text(unit):
    def calls(repeats):
        counted = []
        sys.setprofile(lambda *_: counted.append(None))
        try:
            label_report(unit * repeats + "effusion")
        finally:
            sys.setprofile(None)
        return len(counted)

    calls(1)
    assert calls(800) < 5 * calls(200)


def test_the_data_names_only_what_exists():
    for name, facts in CATALOGUE.items():
        assert set(facts.judged_by) <= set(FINDINGS)
        assert all(name in CATALOGUE[other].conflicts for other in facts.conflicts)
        assert set(facts.plain_kinds) <= set(facts.kinds)
        assert {*facts.rare_kinds, *facts.urgent_kinds} <= set(facts.kinds)
