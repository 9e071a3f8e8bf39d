"""Films that are sent again under other details, and films of another patient in one study."""

from collections.abc import Sequence

import sqlalchemy as sa

from cxrdraft.exchange.patients import different_patients, misfiled, same_details
from cxrdraft.imaging.header import read_header
from cxrdraft.imaging.radiograph import Identity
from cxrdraft.service.pacs.intake import Arrival, identify
from cxrdraft.store.studies import study_changed
from cxrdraft.store.tables import images
from cxrdraft.store.voiding import void_misfiled
from cxrdraft.store.withdrawal import note_replaced


def apply_corrections(
    connection: sa.Connection, study_uid: str, new: Sequence[Arrival], repeated: Sequence[Arrival]
) -> None:
    """Make way for `new` images, which came with some that were `repeated` unchanged.

    A film that comes again, by its UID or its pixels, replaces the one that is held. If it now
    names another patient, all that patient's films go. A film of another patient that replaces
    nothing leaves the study in doubt. Either way no draft for the wrong patient outlasts the push.
    """
    of_study = images.c.study_uid == study_uid
    others = images.c.sop_uid.not_in([arrival.instance.sop_uid for arrival in repeated])
    files = connection.scalars(sa.select(images.c.data).where(of_study, others))
    held = [arrival for data in files if (arrival := identify(data))]
    gone: set[str] = set()
    for arrival in new:
        now, replaced = arrival.identity, [old for old in held if _corrects(arrival, old)]
        gone |= {old.instance.sop_uid for old in replaced}
        if any(different_patients(old.identity, now) for old in replaced):
            gone |= {o.instance.sop_uid for o in held if different_patients(o.identity, now)}
        for old in replaced:
            note_replaced(connection, study_uid, old.instance.sop_uid, arrival.instance.sop_uid)
        is_moved = any(misfiled(old.identity, now) for old in replaced)
        _void_others(connection, study_uid, now, is_moved)
    connection.execute(images.delete().where(of_study, images.c.sop_uid.in_(gone)))


def _corrects(new: Arrival, old: Arrival) -> bool:
    if same_details(old.identity, new.identity):
        return False
    if old.instance.sop_uid == new.instance.sop_uid:
        return True
    pixels = [
        header.rest[: header.pixel_length] for header in map(read_header, (old.data, new.data))
    ]
    return bool(pixels[0]) and pixels[0] == pixels[1]


def _void_others(connection: sa.Connection, study_uid: str, now: Identity, is_moved: bool) -> None:
    is_wrong = misfiled if is_moved else different_patients
    if void_misfiled(connection, study_uid, now, is_wrong):
        study_changed(connection, study_uid, now)
