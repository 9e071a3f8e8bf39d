"""Slips of dictation that leave a sentence's meaning clear, and the sentence unfit to sign."""

import re

_IS = r"(?:is|appears|has)"
_ARE = r"(?:are|appear|have)"
_FILLER = r"(?:(?!(?:and|or|with|without|of|in|within|but|which|there|no|is|are)\b)[a-z-]+ )"
_ONE = r"(?:silhouette|contour|size|aorta|heart|mediastinum|lung|vascularity|vasculature|granuloma)"
_MANY = r"(?:lungs|contours|structures|silhouettes|volumes|changes|opacities|markings|granulomas)"
_GRADE = r"(?:mild|slight|moderate|severe|minimal|marked)"

_SLIPS = {
    "no verb": r"\bthere\b(?! ?(?:is|are|appears?|may|might|could|seems?|has|have|remains?|'s)\b)",
    "no subject": r"^(?:in|at|on|within) the [a-z -]+? (?:is|are) (?:clear|normal|intact|unremark)",
    "no noun": r"\b(?:vascular|mediastinal|cardiomediastinal|pleural|cardiac|osseous) (?:is|are)\b"
    r"|^normal size\b|\bin (?:bilateral|bibasilar)\W*$|\b(?:left|right) sided\W*$",
    "a stray word": r"\b(?:is|are) (?:and|or|an? (?:within|normal\W*$|no|not))\b"
    r"|\bwithin normal (?:in|for)\b"
    r"|\b(?:changes?|disease) and (?:the )?(?:thoracic )?spine\b"
    r"|\b(?:unfolded|tortuous|enlarged) to (?!moderate|severe|mild)",
    "a missing word": r"\b(?:changes?|disease|spurring|calcifications?|hyperinflation|area)"
    r" (?:mid )?(?:thoracic )?(?:spine|aorta|lungs|scarring)\b|\bsize contour\b"
    r"|\b(?:is|are) clear (?:focal |acute )?(?:airspace|consolidation|infiltrate)"
    r"|\b(?:is|are) seen (?:bibasilar|left|right)\b",
    "the wrong word": rf"\b{_GRADE} (?:enlarged|hyper ?(?:inflated|expanded))\W*$"
    r"|\bslight tortuous\b|\bmoderate to severely\b"
    r"|\bdegenerate change|\btorturous\b|\bvasculatures\b",
    "one thing, a plural verb": rf"^(?:the )?{_FILLER}*{_ONE} {_ARE}\b"
    rf"|^there are {_FILLER}*{_ONE}(?: in\b|\W*$)",
    "several things, a singular verb": rf"^(?:the )?{_FILLER}*{_MANY} (?:{_IS}|suggests)\b"
    rf"|^there is {_FILLER}*{_MANY}\b|^(?:the )?{_FILLER}+and {_FILLER}*{_ONE} is\b(?<!size is)",
    "run together": r"\b(?:clear|effusions?|pneumothorax|consolidation|normal) no\b"
    r"|\b(?:nodules|masses|effusions|infiltrates) (?:nodules|masses|effusions|infiltrates)\b"
    r"|^there (?:is|are) [^,]*, (?:may|could)\b",
    "it leans on another sentence": r"^(?:there (?:is|are) (?:an? )?)?(?:associated|adjacent)\b",
    "a heading": r"^(?:chest|impression|findings)\s*:",
}
_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _SLIPS.items()}


def slip_in(sentence: str) -> str | None:
    """The first kind of slip that it has, if any."""
    return next((name for name, pattern in _PATTERNS.items() if pattern.search(sentence)), None)
