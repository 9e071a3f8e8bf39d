"""Detector files, a scripted detector service, and a vendor's SRs as highdicom writes them."""

import json
from io import BytesIO

import highdicom as hd
import numpy as np
import yaml
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code
from pydicom.uid import generate_uid

from cxrdraft import Drafter
from cxrdraft.detectors.panel import Panel
from pacs_samples import read

PNEUMOTHORAX = Code("36118008", "SCT", "Pneumothorax")
CERTAINTY = Code("111012", "DCM", "Certainty of Finding")
PRESENCE = Code("presence", "99ACME", "Presence")
PRESENT, ABSENT = Code("52101004", "SCT", "Present"), Code("2667000", "SCT", "Absent")
ACME = {"name": "Acme", "sr": {"manufacturer": "acme"}}


def written(folder, **fields):
    path = folder / f"{fields['name']}.yaml"
    path.write_text(yaml.safe_dump(fields))
    return path


def with_detectors(drafter, folder, *files):
    panel = Panel.open([written(folder, **each) for each in files], drafter.model, "cpu")
    return Drafter(drafter.model, drafter.bank, drafter.encoder, panel)


def answering(*findings):
    """An answer for `pacs_servers.peer`."""
    return 200, {"Content-Type": "application/json"}, json.dumps({"findings": findings}).encode()


def group(finding, percent=None, image=None, box=None, side=None, evaluations=()):
    """`box` is in fractions of `image`."""
    shared = {
        "tracking_identifier": hd.sr.TrackingIdentifier(generate_uid(), "result"),
        "finding_type": Code(finding[:16], "99ACME", finding) if type(finding) is str else finding,
        "finding_sites": [hd.sr.FindingSite(codes.SCT.Lung, side)],
        "qualitative_evaluations": [hd.sr.QualitativeEvaluation(*pair) for pair in evaluations],
    }
    if percent is not None:
        shared["measurements"] = [hd.sr.Measurement(CERTAINTY, percent, Code("%", "UCUM", "%"))]
    if not box:
        return hd.sr.MeasurementsAndQualitativeEvaluations(**shared)
    source, (x0, y0, x1, y1) = read(image), box
    corners = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)])
    region = hd.sr.ImageRegion(
        "POLYLINE",
        corners * (source.Columns, source.Rows),
        hd.sr.SourceImageForRegion.from_source_image(source),
    )
    return hd.sr.PlanarROIMeasurementsAndQualitativeEvaluations(referenced_region=region, **shared)


def vendor_sr(image, *groups, replaces=None, **tags):
    device = hd.sr.ObserverContext(
        codes.DCM.Device, hd.sr.DeviceObserverIdentifyingAttributes(generate_uid())
    )
    report = hd.sr.MeasurementReport(
        hd.sr.ObservationContext(observer_device_context=device),
        Code("30745-4", "LN", "XR Chest Views"),
        imaging_measurements=groups,
    )
    document = hd.sr.ComprehensiveSR(
        [read(image)],
        report[0],
        *(generate_uid(), 7, generate_uid(), 1, "ACME Imaging"),
        previous_versions=[read(replaces)] if replaces else None,
        specific_character_set="ISO_IR 192",
    )
    document.update(tags)
    file = BytesIO()
    document.save_as(file)
    return file.getvalue()
