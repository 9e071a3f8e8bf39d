import json

MANIFEST = """\
study,split,findings,impression
1,test,Small left pneumothorax. The lungs are otherwise clear.,Small left pneumothorax.
2,test,Large right effusion. No pleural effusion.,Heart failure.
3,test,The lungs are clear.,Normal chest.
"""


def test_reports_are_typed_without_a_film(run, tmp_path):
    (tmp_path / "manifest.csv").write_text(MANIFEST)
    results = json.loads(run("evaluate", "--corpus", tmp_path, "--replay", "--json"))
    assert results["altered"] == results["impression_adds_detail"] == {"count": 0, "total": 2}
    assert results["flagged"] == {"count": 1, "total": 2}
    # One impression is matched word for word, and the other not at all.
    assert results["impression_overlap"] == 0.5
    assert results["f1_further_findings"] is None
    assert "| Flagged | 50.0% (1 of 2) |" in run("evaluate", "--corpus", tmp_path, "--replay")
