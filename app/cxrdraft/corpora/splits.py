"""A split for a corpus that has none."""

import hashlib

from cxrdraft.corpora.corpus import Split

NOTE = "No split is given, so a hash of the patient (or study) id sets it: 70/10/20."


def fraction(name: str) -> float:
    """A number in [0, 1) that depends on the name alone, on any machine and for ever."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) / 2**48


def by_hash(patient: str) -> Split:
    """70% train, 10% val and 20% test. Adding patients moves nobody."""
    share = fraction(patient)
    return "train" if share < 0.7 else "val" if share < 0.8 else "test"


def by_arrival(place: int, patients: int) -> Split:
    """The same shares, for the patient who came at this place, from 0. The last are tested on."""
    later = (patients - 1 - place) / patients
    return "test" if later < 0.2 else "val" if later < 0.3 else "train"


def train_or_val(patient: str) -> Split:
    """For a corpus that sets only its test patients apart: a tenth of the others are val."""
    return "val" if by_hash(patient) == "val" else "train"
