import pytest

from cxrdraft import CxrdraftError
from cxrdraft.corpora import load_corpus

NIH = {
    "Data_Entry_2017.csv": "Image Index,Finding Labels,Patient ID,Patient Age,Patient Gender\n"
    "1_0.png,No Finding,1,58,M\n1_1.png,Effusion|Mass,1,59,M\n2_0.png,Infiltration,2,30,F\n",
    "images.csv": "image,folder,split\n1_0,images,val\n1_1,images,val\n2_0,images,test\n",
    "previous.csv": "image,previous,previous_labels\n1_1,1_0,No Finding\n",
    "radiologist_labels.csv": "Image ID,Abnormal,Effusion,Mass,Nodule,Pneumothorax\n"
    "1_1.png,YES,NO,NO,YES,NO\n",
    "radiologist_four_findings.csv": "Image Index,Fracture,Pneumothorax,Airspace opacity,"
    "Nodule or mass\n1_0.png,NO,YES,YES,NO\n1_1.png,YES,YES,NO,NO\n",
}
RSNA = {
    "images.csv": "image,class,projection,age,split\na,Lung Opacity,AP,40,test\n"
    "b,Normal,PA,50,val\nc,No Lung Opacity / Not Normal,PA,60,train\n",
    "boxes.csv": "image,x,y,width,height\na,0.25,0.5,0.25,0.125\n",
}


def written(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def present(study):
    return {name for name, value in study.labels.items() if value}


def test_radiologists_overrule_the_mined_labels(tmp_path):
    four, both, mined = load_corpus(written(tmp_path, NIH)).studies
    assert present(four) == {"pneumothorax", "airspace_opacity"}
    assert present(both) == {"lung_lesion", "fracture"}
    assert (present(mined), mined.confirmed, mined.sex) == ({"lung_opacity"}, set(), "F")
    assert four.confirmed == {"fracture", "pneumothorax", "lung_lesion", "airspace_opacity"}
    assert (four.prior_labels, both.prior_labels["normal"]) == (None, True)


def test_a_radiologists_table_is_a_corpus_of_its_own_films_and_labels(tmp_path):
    (study,) = load_corpus(written(tmp_path, NIH) / "radiologist_labels.csv").studies
    assert (study.id, study.split, study.age, present(study)) == ("1_1", "val", 59, {"lung_lesion"})
    assert "edema" not in study.labels


def test_rsna_is_only_trained_on_and_leaves_open_what_its_class_does(tmp_path):
    opacity, normal, other = load_corpus(written(tmp_path, RSNA)).split("train")
    assert opacity.films[0].boxes[0].bounds == (0.25, 0.5, 0.5, 0.625)
    assert (present(normal), normal.labels["pneumothorax"]) == ({"normal"}, False)
    assert other.labels == {"normal": False, "lung_opacity": False}


def test_boxes_in_pixels_are_refused(tmp_path):
    pixels = {"boxes.csv": "image,x,y,width,height\na,256,512,256,128\n"}
    with pytest.raises(CxrdraftError, match="line 2: the box is not in fractions"):
        load_corpus(written(tmp_path, RSNA | pixels))
