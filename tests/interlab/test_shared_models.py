from pathlib import Path

import pytest

from roadqa.interlab.models import Consortium, SharedModel
from roadqa.interlab.training import pooled_dataset
from roadqa.storage.files import sha256_of
from roadqa.training.models import ModelVersion
from roadqa.uploads.models import FileHash
from tests.coating.trays import confirmed, photographed
from tests.fixtures.consortia import add_laboratory
from tests.interlab.pooling import TRAY, exported, get, imported, own_results, post, records, shared
from workers.coating.pooling.training import splits_by_laboratory
from workers.learning.dataset import Dataset
from workers.refusals import Refusal


def test_shared_labels_travel_train_a_model_and_can_be_withdrawn(
    labs, consortium, run_jobs, django_capture_on_commit_callbacks
):
    trays, contributions = [], []
    for seed, lab in enumerate(labs):
        assert post(labs[0], "models/").json()["error"]["code"] == "too_few_laboratories"
        tray = photographed(lab.project, lab.owner, seed, TRAY)
        assert get(lab, "results/") == [], "indicative until it is confirmed"
        trays.append(confirmed(tray, lab.owner))
        contributions.append(shared(lab, own_results(lab, with_images=True)))

    splits = splits_by_laboratory(Dataset(Path(), pooled_dataset(consortium)[0]))
    assert [(len(it.training), len(it.test)) for it in splits] == [(2, 1)] * 3
    assert post(labs[0], "models/").status_code == 202
    run_jobs()
    (model,) = get(labs[1], "models/")
    assert (model["state"], model["figures"]["n"]) == ("trained", 3)
    assert model["figures"]["pixel_accuracy_pct"] > model["figures"]["baseline_accuracy_pct"]
    card = SharedModel.objects.get().card_json
    assert card["sources"] == card["evaluation"]["scores"] == []
    assert b"Add to our models" in labs[1].pages.get(labs[1].url("models/")).content

    assert post(labs[1], "models/1/take/").status_code == 202
    run_jobs()
    taken = ModelVersion.objects.get(organisation=labs[1].organisation)
    assert taken.card.sources == trays[1].confirmed.input_hashes

    abroad = add_laboratory(Consortium.objects.create(name="Elsewhere"), "foreign", True)
    imported(abroad, exported(labs[0], "zip"), name="a.zip", is_named=True, with_images=True)
    assert [each["has_labels"] for each in records(abroad)] == [True] * 3

    (own,) = records(labs[2], mine=True)
    image = labs[0].api_url(f"records/{own['record']}/photo.jpg")
    assert labs[0].api.get(image).status_code == 200
    with django_capture_on_commit_callbacks(execute=True):
        post(labs[2], f"contributions/{contributions[2]['id']}/withdraw/", records=[own["record"]])
    assert labs[0].api.get(image).status_code == 404
    assert own["record"].encode() not in exported(labs[0], "zip") + exported(labs[0], "csv")
    assert not [name for name in consortium.folder.sizes() if own["record"] in name]
    files = [consortium.folder / name for name in consortium.folder.sizes()]
    recorded = FileHash.objects.filter(name__startswith=f"{consortium.folder.name}/")
    hashes = {file.name: sha256_of(file.local_path()) for file in files}
    assert dict(recorded.values_list("name", "sha256")) == hashes
    with pytest.raises(Refusal, match="has them from 2"):
        pooled_dataset(consortium)
