"""A ranked sentence as a client gets it, and the place that a client asks about."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from cxrdraft.drafting.sentences import sentence_of
from cxrdraft.errors import RefusalError
from cxrdraft.findings.location import anatomy_of, place_in
from cxrdraft.findings.place import Place
from cxrdraft.findings.zones import centres, zone_at
from cxrdraft.reports.finding import Box, Region
from cxrdraft.reports.retrieval import Hit
from cxrdraft.retrieval.order import Ranked
from cxrdraft.retrieval.support import FilmEvidence


def hit_of(ranked: Ranked, region: Region | None, without: Collection[str] = ()) -> Hit:
    """With a source outside the reports in `without`."""
    sentence = sentence_of(ranked.entry.text, ranked.entry.source(without))
    placed = sentence.model_copy(update={"score": ranked.score, "region": region})
    return Hit(**vars(placed), why=ranked.why)


def own_region(ranked: Ranked, film: FilmEvidence) -> Region:
    """Where the first finding that a sentence affirms lies, or else the anatomy it speaks of."""
    reading = ranked.entry.reading
    for claim in reading.assertions:
        if claim.polarity == "affirmed":
            place = film.place_of(claim.finding, claim.side, claim.level)
            return place.region(whole=claim.side == "bilateral")
    return anatomy_of(reading.topics, film.view, film.encoding).region(whole=True)


def boxed(films: Sequence[FilmEvidence], box: Box, image: int | None) -> tuple[FilmEvidence, Place]:
    """The patches under a box on one of the files sent; by default the first that is used."""
    by_image = {film.view.image: film for film in films}
    if (film := by_image.get(min(by_image) if image is None else image)) is None:
        used = ", ".join(map(str, sorted(by_image)))
        raise RefusalError("invalid_parameter", f"image: give a frontal that is used: {used}.")
    place = place_in(anatomy_of((), film.view, film.encoding), box)
    x, y = centres(film.encoding.grid)[place.weights.argmax()]
    return film, replace(place, zone=zone_at(x, y, film.view.anatomy))
