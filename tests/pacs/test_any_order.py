"""Whatever happens to three studies, in whatever order: the right report, the right patient."""

from contextlib import closing, suppress
from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from cxrdraft.store.parked import send_again
from cxrdraft.store.tables import metadata
from cxrdraft.store.versions import StaleError, SupersededError
from pacs.ward import DAY, Ward, patient_of, tiny
from pacs_samples import rejection_note

UIDS = ("1.1", "1.2", "1.3")
STUDIES, PATIENTS = st.sampled_from(UIDS), st.sampled_from(["A", "B", "UNKNOWN"])


@dataclass
class Study:
    """What is true, kept apart from the service."""

    patient: str = "A"
    films: dict = field(default_factory=dict)  # the copy that was last sent, by number
    withdrawn: set = field(default_factory=set)  # UIDs
    signed: list = field(default_factory=list)

    @property
    def report(self):
        """The last signed, unless it is for another patient or rests on a withdrawn film."""
        last = self.signed[-1] if self.signed else None
        is_right = last and last.identity.patient_id == self.patient
        return last if is_right and not last.films & self.withdrawn else None


class Hospital(RuleBasedStateMachine):
    def __init__(self, ward):
        super().__init__()
        with ward.store.database.begin() as connection:
            for table in metadata.tables.values():
                connection.execute(table.delete())
        ward.receiver, ward.received = "up", []
        self.ward, self.count, self.tabs, self.seen = ward, 0, {}, 0
        self.studies = {uid: Study() for uid in UIDS}

    def next(self):
        self.count += 1
        return self.count

    @initialize(receiver=st.sampled_from(["down", "refusing", "up"]))
    def begin(self, receiver):
        self.ward.receiver = receiver
        for uid in UIDS:
            self.push(uid)
        self.ward.work()

    @rule(uid=STUDIES)
    def push(self, uid):
        study, number = self.studies[uid], self.next()
        study.films[number] = 0
        self.ward.push(tiny(uid, number, study.patient))

    @rule(uid=STUDIES, patient=PATIENTS, new_uids=st.booleans())
    def correct(self, uid, patient, new_uids):
        study = self.studies[uid]
        if study.films and patient != study.patient:
            study.patient = patient
            study.films = {n: self.next() if new_uids else c for n, c in study.films.items()}
            for number, copy in study.films.items():
                self.ward.push(tiny(uid, number, patient, copy))

    @rule(uid=STUDIES, choose=st.sampled_from([min, max]))
    def withdraw(self, uid, choose):
        if (study := self.studies[uid]).films:
            number = choose(study.films)
            copies = range(study.films.pop(number) + 1)
            study.withdrawn |= {f"{uid}.{number}.{copy}" for copy in copies}
            self.ward.push(*(rejection_note(tiny(uid, number, "A", c)) for c in copies[-1:]))

    @rule(uid=STUDIES)
    def edit(self, uid):
        if opened := self.ward.current(uid):
            self.tabs[uid] = self.ward.save(opened, "Edited.", "draft")

    @rule(uid=STUDIES, in_old_tab=st.booleans())
    def sign(self, uid, in_old_tab):
        if not in_old_tab:
            self.ward.work("draft", "prior")
        if opened := self.tabs.get(uid) if in_old_tab else self.ward.current(uid):
            with suppress(StaleError, SupersededError):
                study, self.tabs[uid] = self.studies[uid], opened
                study.signed.append(self.ward.save(opened, f"Report {self.next()}."))
                self.tabs[uid] = study.signed[-1]
                assert study.report, "it was signed for another patient, or on a withdrawn film"
                self.ward.work("mllp")

    @rule(receiver=st.sampled_from(["down", "refusing", "up"]), retry=st.booleans())
    def outage(self, receiver, retry):
        self.ward.receiver = receiver
        if retry:
            send_again(self.ward.store.database, None)
        self.ward.work("mllp")

    @rule()
    def restart(self):
        self.ward.restart()

    @rule(seconds=st.sampled_from([1, 60, 4 * DAY, 31 * DAY]))
    def time_passes(self, seconds):
        self.ward.wait(seconds)
        self.ward.work()
        self.a_prior_is_this_patients_latest_that_still_stands()

    @invariant()
    def nothing_goes_out_under_another_patient(self):
        for message in self.ward.received[self.seen :]:
            (study,) = (s for s in self.studies.values() if any(is_of(message, s.signed)))
            assert patient_of(message) == study.patient
        self.seen = len(self.ward.received)

    def a_prior_is_this_patients_latest_that_still_stands(self):
        for uid, study in self.studies.items():
            opened = self.ward.current(uid)
            if opened and all(opened.report.id != one.report.id for one in study.signed):
                earlier = (self.studies[other] for other in UIDS if other < uid)
                texts = [s.report.report.text for s in earlier if self.is_prior(s, study)]
                prior = self.ward.prior(uid)
                assert (prior and prior.text) == (texts[-1] if texts else None)

    def is_prior(self, earlier, study):
        return earlier.report and earlier.patient == study.patient != "UNKNOWN"

    def teardown(self):
        ward = self.ward
        self.outage("up", retry=True)
        self.time_passes(1000)
        self.nothing_goes_out_under_another_patient()
        found = {signed.study_uid: signed.report for signed in ward.store.signed_reports()}
        assert found == {uid: s.report.report for uid, s in self.studies.items() if s.report}
        for uid, study in self.studies.items():
            for signed in study.signed:  # none is lost, also if it no longer counts
                kept = ward.store.history.get(signed.report.id, signed.report.version)
                assert kept.report == signed.report
            if study.report:
                last = [m for m in ward.received if any(is_of(m, study.signed))][-1]
                assert all(is_of(last, [study.report]))
                assert ward.listed(q=study.patient)[uid].report_id


def is_of(message, signed):
    return (one.report.sections.findings[0].text in message for one in signed)


@pytest.mark.filterwarnings("ignore:Expected explicit VR")
def test_any_order_of_events(database_url, monkeypatch):
    seeded = settings(
        max_examples=12,
        stateful_step_count=25,
        derandomize=True,
        database=None,
        phases=[Phase.generate],  # shrinking would take minutes, and 25 steps can be read
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    with closing(Ward(database_url, monkeypatch)) as ward:
        run_state_machine_as_test(lambda: Hospital(ward), settings=seeded)
