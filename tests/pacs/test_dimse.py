"""deploy/orthanc in front of a PACS that speaks only DIMSE: DCMTK's dcmqrscp."""

from pydicom import dcmread
from pydicom.uid import generate_uid

from pacs_samples import filed_report, film
from pacs_servers import c_store, dcmqrscp, orthanc, sign
from serving import free_port, serving, until


def test_priors_come_from_the_pacs_and_reports_return_to_it(drafter, tmp_path):
    port, pacs_port, files = free_port(), free_port(), tmp_path / "pacs"
    earlier, stranger, today, tomorrow = (generate_uid() for _ in range(4))
    old = film(earlier, StudyDate="20240102", BodyPartExamined="CHEST")
    address = {"PACS_AET": "ARCHIVE", "PACS_HOST": "127.0.0.1", "PACS_PORT": str(pacs_port)}

    def ours():
        reports = (dcmread(path, force=True) for path in files.glob("SR*.dcm"))
        return {
            (sr.StudyInstanceUID, sr.VerificationFlag)
            for sr in reports
            if sr.get("Manufacturer") == "cxrdraft" and "VerificationFlag" in sr
        }

    with (
        orthanc(tmp_path / "orthanc", f"http://127.0.0.1:{port}", **address) as front,
        serving(
            drafter,
            port=port,
            api_keys="key",
            reader_keys="Roe^Ann:reader",
            pacs_url=front.dicomweb_url,
            settle_seconds=0,
            prior_timeout_seconds=60,
        ) as service,
    ):
        with dcmqrscp(files, pacs_port, front.dicom_port):
            other = film(stranger, StudyDate="20240301", PatientID="MRN-43")
            c_store("ARCHIVE", pacs_port, [old, filed_report(old, "Left chest tube."), other])
            front.store([film(today, StudyDate="20240506")])
            until(lambda: (today, "UNVERIFIED") in ours())
        (draft,) = service.client.get(f"/reports?study={today}").json()
        assert "2024" in draft["sections"]["comparison"]
        assert any(finding["prior"] == "present" for finding in draft["findings"])
        assert len(front.client.get("/studies").json()) == 2

        # A report that is signed while the PACS is away follows when it is back.
        sign(service, draft)
        until(lambda: len(front.reports(today)) == 2)
        with dcmqrscp(files, pacs_port, front.dicom_port):
            front.store([film(tomorrow, StudyDate="20240507")])
            until(lambda: (today, "VERIFIED") in ours())
        assert service.client.get(f"/inbox/{earlier}").status_code == 404
