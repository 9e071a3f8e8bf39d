"""A day at a hospital that keeps its RIS and its reporting system, over real sockets."""

import re

from hl7.client import MLLPClient
from pydicom.uid import generate_uid

from cxrdraft.exchange.hl7.acks import read_ack
from cxrdraft.exchange.hl7.message import read_messages
from cxrdraft.site.pilot.reports import stored_pairs
from pacs.feed import final, merge, message, order, pid
from pacs_samples import film, read
from pacs_servers import orthanc, ris, sign
from serving import free_port, serving, until

UNKNOWN = {"PatientID": "T1", "PatientName": "Trauma^One", "PatientBirthDate": "19000101"}
KNOWN = {"PatientID": "M7", "PatientName": "Lee^Al", "PatientBirthDate": "19610304"}
OUTSIDE = "FINDINGS: Large right pleural effusion \u2013 new.~IMPRESSION: Effusion."


def test_a_day(drafter, tmp_path):
    port, feed_port, database = free_port(), free_port(), f"sqlite:///{tmp_path}/drafts.sqlite"
    with (
        orthanc(tmp_path / "orthanc", f"http://127.0.0.1:{port}") as pacs,
        ris() as chart,
        serving(
            drafter,
            port=port,
            api_keys="key",
            reader_keys="Roe^Ann:reader",
            database_url=database,
            pacs_url=pacs.dicomweb_url,
            mllp_address=chart.address,
            mllp_port=feed_port,
            hl7_encoding="windows-1252",
            settle_seconds=0,
            prior_timeout_seconds=60,
        ) as service,
        MLLPClient("127.0.0.1", feed_port) as engine,
    ):
        api = service.client

        def send(data):
            return read_ack(engine.send_message(data.decode().encode("cp1252"))).code

        def draft_of(accession):
            return next(iter(api.get(f"/reports?accession={accession}").json()), None)

        def take_film(accession, hour, patient):
            study = generate_uid()
            when = {"StudyDate": "20240601", "StudyTime": f"{hour}0000"}
            pacs.store([film(study, AccessionNumber=accession, **when, **patient)])
            return study, until(lambda: draft_of(accession))

        def waiting():
            rows = api.get("/worklist?state=unread").json()["rows"]
            return [(row["patient"]["accession"], row["priority"]) for row in rows]

        # An unidentified patient: the order, the film, the draft, the signature and the result.
        assert send(order("A1", "T1", reason="Fell from a ladder", priority="S")) == "AA"
        assert send(message("ADT^A01", pid("T1"))) == "AE"
        first, draft = take_film("A1", 10, UNKNOWN)
        assert draft["sections"]["indication"] == "Fell from a ladder"
        assert waiting() == [("A1", "stat")]
        signed = sign(service, draft, "pneumothorax:present:left")
        (result,) = read_messages(until(lambda: chart.messages)[0].encode())
        request = result.first("OBR")
        assert [request.get(n) for n in (2, 4, 25)] == ["P7", "71046", "F"]
        assert (result.first("PV1").get(19), result.first("ORC").get(1)) == ("V55", "RE")
        assert signed["text"] in result.segments[-1].text(5)
        until(lambda: "VERIFIED" in [read(sr).VerificationFlag for sr in pacs.reports(first)])

        # The next film is taken under the patient's own number, and then the two are merged.
        second, draft = take_film("A2", 14, KNOWN)
        assert not any(finding["prior"] for finding in draft["findings"])
        assert send(merge("T1", *KNOWN.values())) == "AA"
        until(lambda: draft_of("A2")["id"] != draft["id"])
        assert send(order("A2", "M7", reason="Drain placed", placer="P8")) == "AA"
        until(lambda: draft_of("A2")["sections"]["indication"] == "Drain placed")
        draft = draft_of("A2")
        assert "pneumothorax" in [f["name"] for f in draft["findings"] if f["prior"] == "present"]

        # The reporting system starts from the draft, whose open parts are its fields.
        path = f"/reports/{draft['id']}"
        start = api.get(f"{path}/current?format=text&notices=false")
        lines = (*draft["sections"]["findings"], *draft["sections"]["impression"])
        fields = {question["text"] for question in draft["questions"]}
        fields |= {f"[{line['text']}]" for line in lines if not line["checked"]}
        assert set(re.findall(r"\[[^][]*\]", start.text)) == fields != set()

        # It is signed there, and so cannot be signed here.
        assert [send(final("A2", OUTSIDE, "M7")) for _ in range(2)] == ["AA", "AA"]
        assert waiting() == []
        headers = {"Authorization": "Bearer reader", "If-Match": start.headers["ETag"]}
        answers = {question["id"]: "absent" for question in draft["questions"]}
        again = api.post(
            f"{path}/versions", json={"settled": answers, "sign": True}, headers=headers
        )
        assert (again.status_code, again.json()["code"]) == (409, "already_reported")

        # That report is the evening's prior. The order of that film is cancelled.
        _, draft = take_film("A3", 20, KNOWN)
        before = {f["name"] for f in draft["findings"] if f["prior"] == "present"}
        assert "pleural_effusion" in before and "pneumothorax" not in before
        assert send(order("A3", "M7", "CA", placer="P9")) == "AA"
        assert waiting() == [] and len(chart.messages) == 1

    pairs = {pair.study_uid: pair.signed for pair in stored_pairs(database)[0]}
    assert pairs[second].text == OUTSIDE.replace("~", "\n")
