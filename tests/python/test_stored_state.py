"""A checkpoint that release 1.1 stored goes on where it was."""

import json

import pytest

import imgpre
from support import ROOT

STORED = ROOT / "tests/frozen/v1.1"


@pytest.mark.filterwarnings("ignore:passed over")
def test_a_stored_state_goes_on_after_its_first_batch():
    chain = "flip --horizontal --chance 0.5 + tensorize"
    whole, resumed = (
        imgpre.Loader(STORED / "photos", chain, batch_size=1, shuffle=True, seed=3) for _ in "ab"
    )
    whole.set_epoch(2)
    resumed.load_state_dict(json.loads((STORED / "loader.json").read_text()))
    rest = [batch.images.tobytes() for batch in resumed]
    assert len(rest) == 2
    assert rest == [batch.images.tobytes() for batch in whole][1:]
