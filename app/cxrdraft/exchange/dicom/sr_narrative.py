"""A report as a radiologist reads it: DICOM SR, TID 2000."""

from collections.abc import Iterable

import highdicom as hd
from pydicom.sr.coding import Code

from cxrdraft.exchange import codes
from cxrdraft.exchange.assessments import Assessment
from cxrdraft.exchange.dicom.sr_envelope import encode, observer
from cxrdraft.exchange.document import Document, Passage
from cxrdraft.exchange.uids import analysed

_ELEMENTS = {
    codes.INDICATION: Code("121109", "DCM", "Indications for Procedure"),
    codes.COMPARISON: Code("121069", "DCM", "Previous Finding"),
    codes.TECHNIQUE: Code("121065", "DCM", "Procedure Description"),
    codes.FINDINGS: codes.FINDING,
    codes.IMPRESSIONS: Code("121073", "DCM", "Impression"),
    codes.RECOMMENDATIONS: Code("121075", "DCM", "Recommendation"),
}
_PROCEDURE_REPORTED = Code("121058", "DCM", "Procedure reported")
_BEST_ILLUSTRATION = Code("121080", "DCM", "Best illustration of finding")
_ENGLISH = hd.sr.CodedConcept("en", "RFC5646", "English")


def narrative_sr(document: Document) -> bytes:
    """The sections, the state of each finding, and where each sentence was quoted from."""
    sections = document.sections
    chapters: dict[Code, list[hd.sr.ContentItem]] = {
        heading: [_passage(document, heading, passage) for passage in passages]
        for heading, passages in sections.items()
    }
    chapters[codes.ASSESSMENT] = [_assessment(found) for found in document.assessments]
    # TID 2000 cannot be extended, so the sources are a section and not notes on the sentences.
    chapters[codes.SOURCES] = [
        _text(codes.COMMENT, f"{_ELEMENTS[heading].meaning} {number}: {passage.citation}")
        for heading, passages in sections.items()
        for number, passage in enumerate(passages, 1)
        if passage.citation
    ]

    root = hd.sr.ContainerContentItem(codes.REPORT, is_content_continuous=False, template_id="2000")
    root.ContentSequence = hd.sr.ContentSequence(
        [
            hd.sr.CodeContentItem(_PROCEDURE_REPORTED, codes.PROCEDURE, "HAS CONCEPT MOD"),
            *hd.sr.LanguageOfContentItemAndDescendants(_ENGLISH),
            *observer(document),
            *(_container(heading, items) for heading, items in chapters.items() if items),
        ]
    )
    return encode(
        document,
        root,
        uid=document.uid,
        predecessor=document.predecessor,
        series_number=9001,
        title="chest X-ray report",
    )


def _passage(document: Document, heading: Code, passage: Passage) -> hd.sr.ContentItem:
    item = _text(_ELEMENTS.get(heading, codes.COMMENT), "\r\n".join(passage.lines))
    sentence = passage.sentence
    if sentence and sentence.affirms and sentence.region:
        instance = analysed(document.report, document.identity).get(sentence.region.image)
        if instance:
            image = hd.sr.ImageContentItem(
                _BEST_ILLUSTRATION,
                instance.sop_class_uid,
                instance.sop_uid,
                relationship_type="INFERRED FROM",
            )
            item.ContentSequence = hd.sr.ContentSequence([image])
    return item


def _assessment(found: Assessment) -> hd.sr.ContentItem:
    item = hd.sr.CodeContentItem(found.concept, found.state_code, "CONTAINS")
    modifiers: list[hd.sr.ContentItem] = [
        hd.sr.CodeContentItem(name, value, "HAS CONCEPT MOD")
        for name, value in found.details.items()
    ]
    if length := found.instance.millimetres:
        modifiers.append(
            hd.sr.NumContentItem(
                codes.LENGTH, length, codes.MILLIMETRES, relationship_type="HAS PROPERTIES"
            )
        )
    if found.detector:
        modifiers.append(hd.sr.TextContentItem(codes.DETECTOR, found.detector, "HAS CONCEPT MOD"))
    if modifiers:
        item.ContentSequence = hd.sr.ContentSequence(modifiers)
    return item


def _text(name: Code, text: str) -> hd.sr.ContentItem:
    return hd.sr.TextContentItem(name, text, "CONTAINS")


def _container(heading: Code, items: Iterable[hd.sr.ContentItem]) -> hd.sr.ContentItem:
    container = hd.sr.ContainerContentItem(
        heading, is_content_continuous=False, relationship_type="CONTAINS"
    )
    container.ContentSequence = hd.sr.ContentSequence(list(items))
    return container
