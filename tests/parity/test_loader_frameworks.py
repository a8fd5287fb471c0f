"""imgpre.Loader with PyTorch, JAX and Arrow, and the training sample."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import torch
from pyarrow import parquet
from torch.utils.data import DataLoader

import imgpre
from loader_files import BUCKET, RANDOM, assert_batches_equal, joined, make_items, make_photos
from support import ROOT

pytestmark = [
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("ignore:.*left out:imgpre.ImgpreWarning"),
    pytest.mark.filterwarnings("ignore:This DataLoader will create"),
    pytest.mark.filterwarnings("ignore:.*fork"),
]
TRAIN = [sys.executable, ROOT / "samples/training/train.py"]
PHOTOS = ROOT / "samples/images/photos"


def test_torch_takes_the_arrays_without_a_copy_and_may_supply_them():
    make_photos("in", 6)
    tensors = []

    def allocate(size):
        tensors.append(torch.empty(size, dtype=torch.uint8))
        return tensors[-1]

    for batch in imgpre.Loader("in", RANDOM, batch_size=4, labels="dirs", allocate=allocate):
        for array in (batch.images, batch.labels):
            assert torch.from_dlpack(array).data_ptr() == torch.from_numpy(array).data_ptr()
            assert torch.from_numpy(array).data_ptr() in [tensor.data_ptr() for tensor in tensors]


def test_jax_takes_the_arrays_without_a_copy_and_keeps_them_valid():
    """In a process of its own, as JAX's threads do not survive the forks of the other tests."""
    make_photos("in", 24)
    script = """
import imgpre, jax, numpy as np
loader = imgpre.Loader("in", "resize --size 256 + tensorize", batch_size=2)
expected, held = [batch.images.copy() for batch in loader], []
for index, batch in enumerate(loader):
    for array in (jax.device_put(batch.images), jax.dlpack.from_dlpack(batch.images)):
        assert array.unsafe_buffer_pointer() == batch.images.ctypes.data
        held += [(index, array)] * (index % 4 == 0)
assert len(held) == 6 and all(np.array_equal(array, expected[index]) for index, array in held)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)


def as_arrays(batches):
    return [
        {key: x.numpy() if torch.is_tensor(x) else x for key, x in batch.items()}
        for batch in batches
    ]


@pytest.mark.parametrize(
    ("start", "source", "chain"),
    [("spawn", "in", RANDOM), ("fork", "in", BUCKET), ("fork", make_items(23), RANDOM)],
    ids=["spawn", "fork", "bytes"],
)
def test_persistent_workers_share_each_epoch_and_keep_its_order(start, source, chain):
    make_photos("in", 23)
    loader = imgpre.Loader(source, chain, batch_size=3, shuffle=True)
    options = {"multiprocessing_context": start, "persistent_workers": True, "timeout": 200}
    workers = DataLoader(loader, batch_size=None, num_workers=2, **options)
    for epoch in (1, 2):
        loader.set_epoch(epoch)
        batches = list(workers)
        assert isinstance(batches[0].images, torch.Tensor) and len(batches) == len(workers)
        assert_batches_equal(as_arrays(batches), list(loader))


def test_workers_share_an_iterator_and_keep_ranks_in_step():
    def through_workers(loader):
        options = {"num_workers": 3, "multiprocessing_context": "fork", "timeout": 200}
        return as_arrays(iter(DataLoader(loader, batch_size=None, **options)))

    batches = through_workers(imgpre.Loader(iter(make_items(17)), RANDOM, batch_size=2))
    assert_batches_equal(batches, list(imgpre.Loader(make_items(17), RANDOM, batch_size=2)))

    names = make_photos("in", 31, bad=range(3, 12))
    for chain in (RANDOM, BUCKET):
        loaders = [imgpre.Loader("in", chain, batch_size=2, part=f"{k}/2") for k in range(2)]
        epochs = [through_workers(loader) for loader in loaders]
        assert len(epochs[0]) == len(epochs[1]) == len(loaders[0])
        own = [batch for batches in epochs for batch in batches if not batch["is_repeat"]]
        assert sorted(joined(own, "names")) == names[:3] + names[12:]


def test_a_parquet_column():
    items = [*make_items(9), None]
    table = pa.table({"image": [{"bytes": x, "path": ""} for x in items], "label": range(10)})
    parquet.write_table(table.append_column("jpeg", pa.array(items)), "x.parquet", row_group_size=4)
    table = parquet.read_table("x.parquet")
    expected = list(imgpre.Loader(items[:9], RANDOM, batch_size=4, labels=range(9)))
    for source, labels in [
        (table["image"], table["label"]),
        (table["jpeg"], table["label"].to_numpy()),
        (zip(table["jpeg"], table["label"], strict=True), None),
    ]:
        loader = imgpre.Loader(source, RANDOM, batch_size=4, labels=labels)
        assert_batches_equal(list(loader), expected)
        assert [failure.name for failure in loader.failures] == ["9"]


def losses_in(out):
    return [float(loss) for loss in re.findall(r"epoch \d+: loss (\S+)", out)]


def train(*words):
    env = {**os.environ, "OMP_NUM_THREADS": "1"}
    options = {"env": env, "stdout": subprocess.PIPE, "text": True, "timeout": 300}
    return subprocess.run([*TRAIN, *words], check=True, **options).stdout


def test_the_training_sample_learns_and_can_be_continued():
    whole = train(PHOTOS)
    losses = losses_in(whole)
    assert len(losses) == 20 and np.mean(losses[-3:]) < losses[0] / 2
    assert int(re.search(r"(\d+)%", whole)[1]) > 80

    start = train(PHOTOS, "--checkpoint", "saved.pt", "--epochs", "5")
    assert losses_in(start + train(PHOTOS, "--checkpoint", "saved.pt")) == losses


def test_the_training_sample_ends_on_two_ranks_though_one_has_mostly_bad_files():
    shutil.copytree(PHOTOS, "in")
    for path in sorted(Path("in").rglob("*.jpg"))[1:6]:
        path.write_bytes(path.read_bytes()[:2000])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    env = {**os.environ, "WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    env |= {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    command = [*TRAIN, "in", "--epochs", "4", "--batch-size", "2"]
    ranks = [
        subprocess.Popen(command, env=env | {"RANK": str(rank)}, stdout=subprocess.PIPE, text=True)
        for rank in range(2)
    ]
    try:
        outs = [rank.communicate(timeout=300)[0] for rank in ranks]
    finally:
        for rank in ranks:
            rank.kill()
    assert [rank.returncode for rank in ranks] == [0, 0] and len(losses_in(outs[0])) == 4
