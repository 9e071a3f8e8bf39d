import re
from pathlib import Path

from pydicom.sr.coding import Code

from cxrdraft.clinical.catalogue import CATALOGUE
from cxrdraft.exchange import codes

PAGE = (Path(__file__).parents[2] / "docs/dicom-conformance.md").read_text()


def test_the_conformance_page_has_the_codes_that_are_sent():
    sent = {name: codes.finding(name) for name in CATALOGUE}
    assert dict(re.findall(r"(?m)^\| `(\w+)` \| (\d+) \|$", PAGE)) == {
        name: code.value for name, code in sent.items() if code.scheme_designator == "SCT"
    }
    groups = (v.values() if isinstance(v, dict) else [v] for v in vars(codes).values())
    for code in (one for group in groups for one in group if isinstance(one, Code)):
        if code.scheme_designator == codes.PRIVATE:
            assert f"`{code.value}`" in PAGE
        elif code.scheme_designator in ("SCT", "LN"):
            assert code.value in PAGE
