"""Ranks that must stay in step, and epochs that go on from a saved place."""

import json
import os
import pickle
from pathlib import Path

import pytest

import imgpre
from loader_files import (
    BUCKET,
    RANDOM,
    TILE,
    assert_batches_equal,
    assert_rows_equal,
    by_the_command,
    joined,
    make_items,
    make_photos,
)

pytestmark = [
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("ignore:.*left out:imgpre.ImgpreWarning"),
]
CHAINS = [RANDOM, f"{RANDOM} --copies 3", BUCKET, TILE, f"select --min-side 20 + {RANDOM}"]


def ranks(source, chain, count, **options):
    return [imgpre.Loader(source, chain, part=f"{k}/{count}", **options) for k in range(count)]


def results(batches):
    return [pair for b in batches for pair in zip(b.names, b.suffixes, strict=True)]


def test_a_part_is_the_command_s_and_then_repeats():
    make_photos("in", 25, bad=range(1, 8))
    for rank, loader in enumerate(ranks("in", RANDOM, 3, batch_size=2)):
        batches = list(loader)
        expected = by_the_command(RANDOM, "in", "--part", f"{rank}/3")
        assert_rows_equal([batch for batch in batches if not batch.is_repeat], expected)
        assert loader.failures == expected["failures"]
        assert len(batches) == 5 and sum(b.is_repeat for b in batches) == [4, 1, 0][rank]


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("bad", [(), range(0, 26, 3), range(11), range(1, 26)])
def test_every_rank_gets_as_many_batches_whatever_fails(chain, bad):
    make_photos("in", 26, bad)
    everything = sorted(results(imgpre.Loader("in", chain)))
    for count, shuffle in [(3, False), (4, True), (30, True)]:
        loaders = ranks("in", chain, count, batch_size=4, shuffle=shuffle, threads=2)
        promised = {len(loader) for loader in loaders}
        epochs = [list(loader) for loader in loaders]
        assert {len(batches) for batches in epochs} == promised and len(promised) == 1
        assert sorted(results(b for e in epochs for b in e if not b.is_repeat)) == everything

        loaders = ranks("in", chain, count, batch_size=2, shuffle=shuffle, drop_last=True)
        promised = {len(loader) for loader in loaders}
        epochs = [list(loader) for loader in loaders]
        assert {len(batches) for batches in epochs} == promised and len(promised) == 1
        assert chain == BUCKET or all(len(b.names) == 2 for e in epochs for b in e)


@pytest.mark.parametrize("chain", [RANDOM, BUCKET, TILE])
def test_files_may_fail_for_one_rank_alone(chain):
    names = make_photos("in", 30)
    lucky, unlucky = ranks("in", chain, 2, batch_size=3)
    count = len(list(lucky))
    for name in names[10:]:
        Path("in", name).unlink()
    assert len(list(unlucky)) == count and len(unlucky.failures) == 15

    for name in names[:10]:
        Path("in", name).unlink()
    unlucky.set_epoch(1)
    with pytest.raises(imgpre.DataError, match="every item has failed"):
        list(unlucky)


def test_an_iterator_may_be_shared_out_too():
    items = make_items(14, bad=range(5))
    epochs = [
        list(imgpre.Loader(iter(items), RANDOM, batch_size=2, part=f"{k}/3")) for k in range(3)
    ]
    assert [len(batches) for batches in epochs] == [3, 3, 3]
    own = [batch for batches in epochs for batch in batches if not batch.is_repeat]
    assert joined(own, "names") == [str(index) for index in range(5, 14)]


def test_auto_asks_the_launcher_and_needs_none(monkeypatch):
    names = make_photos("in", 6)
    for name in [name for name in os.environ if name.startswith(("SLURM", "OMPI", "PMI", "RANK"))]:
        monkeypatch.delenv(name)
    assert joined(list(imgpre.Loader("in", RANDOM, part="auto")), "names") == names
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert joined(list(imgpre.Loader("in", RANDOM, part="auto")), "names") == names[3:]


class Stream:
    def __iter__(self):
        return ((data, i) for i, data in enumerate(make_items(19, bad={2, 3, 11})))


@pytest.mark.parametrize("chain", CHAINS[:4])
@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("in", {"shuffle": True, "labels": "dirs"}),
        ("in", {"part": "0/2"}),
        ("in", {"part": "0/2", "drop_last": True}),
        (Stream(), {}),
    ],
)
def test_a_state_goes_on_after_any_batch(chain, source, options):
    make_photos("in", 19, bad={1, 2, 3, 5, 7, 18})
    loader = imgpre.Loader(source, chain, batch_size=4, threads=2, **options)
    loader.set_epoch(2)
    states, whole = [loader.state_dict()], []
    for batch in loader:
        whole.append(batch)
        states.append(json.loads(json.dumps(loader.state_dict())))

    other = imgpre.Loader(source, chain, batch_size=4, threads=1, **options)
    for done, state in enumerate(states):
        other.load_state_dict(state)
        assert other.state_dict() == state
        if done % 2:
            other.set_epoch(2)
        assert_batches_equal(list(other), whole[done:])
    assert_batches_equal(list(other), whole)


def test_a_state_gives_way_to_another_epoch_and_fits_only_its_own_loader():
    make_photos("in", 8)
    loader = imgpre.Loader("in", RANDOM, shuffle=True, batch_size=2)
    next(iter(loader))
    state = loader.state_dict()
    loader.load_state_dict(state)
    assert len(list(pickle.loads(pickle.dumps(loader)))) == 3
    loader.set_epoch(1)
    assert len(list(loader)) == 4

    for chain, options in [(TILE, {}), (RANDOM, {"seed": 1}), (RANDOM, {"part": "0/2"})]:
        with pytest.raises(ValueError, match="other items, or another chain"):
            imgpre.Loader("in", chain, shuffle=True, batch_size=2, **options).load_state_dict(state)
    with pytest.raises(ValueError, match="no state_dict"):
        loader.load_state_dict({"epoch": 1})


def test_all_ranks_may_load_the_state_of_one():
    make_photos("in", 24, bad=range(2, 9))
    first, second = ranks("in", RANDOM, 2, batch_size=2)
    batches = iter(first)
    next(batches), next(batches)
    second.load_state_dict(first.state_dict())
    assert len(list(second)) == len(list(batches)) == 4
