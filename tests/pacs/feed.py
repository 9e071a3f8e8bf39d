"""Messages as a hospital's interface engine sends them."""

from itertools import count

_numbers = count(1)


def segment(name, **fields):
    """Field 3 is given as `_3`."""
    values = {int(key[1:]): value for key, value in fields.items()}
    return "|".join([name, *(values.get(n, "") for n in range(1, max(values) + 1))])


def message(kind, *segments, sent="20240601"):
    header = f"MSH|^~\\&|RIS|GENERAL|CXR||{sent}||{kind}|{next(_numbers)}|P|2.5.1"
    return "\r".join([header, *segments, ""]).encode()


def pid(patient, name="", born="", sex=""):
    return segment("PID", _3=patient, _5=name, _7=born, _8=sex)


def order(accession, patient="A", control="NW", reason="", priority="", placer="P7", **header):
    request = segment(
        "OBR",
        _2=f"{placer}^EPIC",
        _3=accession,
        _4="71046^XR CHEST^C4",
        _27=f"^^^^^{priority}",
        _31=reason,
    )
    common = segment("ORC", _1=control, _2=f"{placer}^EPIC", _3=accession, _12="9^Wells^Ida")
    visit = segment("PV1", _1="1", _2="E", _3="ER^4", _19="V55")
    return message("ORM^O01", pid(patient), visit, common, request, **header)


def final(accession, text, patient="A", status="F", issued=""):
    request = segment("OBR", _3=accession, _22=issued, _25=status)
    return message("ORU^R01", pid(patient), request, segment("OBX", _2="TX", _5=text))


def correction(*patient):
    return message("ADT^A08", pid(*patient))


def merge(former, *patient):
    return message("ADT^A40^ADT_A39", pid(*patient), f"MRG|{former}")
