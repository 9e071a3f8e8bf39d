"""The sections above Findings: indication, comparison and technique."""

from cxrdraft.inference.exam.study import Exam
from cxrdraft.reports.requests import Options

_LONGEST = 2000


def indication_of(exam: Exam, options: Options) -> str | None:
    """As it was passed, or else from the DICOM header."""
    ordered = exam.identity.indication[:_LONGEST] if exam.identity else ""
    return options.indication or ordered or None


def comparison_of(options: Options) -> str | None:
    """As it was passed, or else the prior study."""
    if options.comparison:
        return options.comparison
    if options.prior_date:
        return f"Chest radiograph of {options.prior_date.isoformat()}."
    return "Prior chest report, undated." if (options.prior_report or "").strip() else None


def technique_of(exam: Exam) -> str:
    """The views that were sent. A frontal is called PA or AP only where its header says so."""
    instances = exam.identity.instances if exam.identity else ()
    positions = {i: each.view_position.upper() for i, each in enumerate(instances) if each}
    used = [positions.get(view.image) for view in exam.views]
    views = sorted({position if position in ("PA", "AP") else "frontal" for position in used})
    views += ["lateral"] * any(image.view == "lateral" for image in exam.images)
    named = " and ".join(filter(None, (", ".join(views[:-1]), views[-1])))
    plural = "s" * (len(views) > 1 or len(used) > 1)
    return f"{named[0].upper()}{named[1:]} view{plural} of the chest."
