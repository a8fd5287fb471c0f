"""The training loader, from files to batches in memory."""

import itertools
import math
import sys

import torch
from torch.utils.data import DataLoader, Dataset
from torchvision.io import ImageReadMode, decode_image
from torchvision.transforms import v2

import imgpre
from dali_peer import NAME as DALI
from dali_peer import dali
from support import peak_megabytes
from timing import race

BATCH_SIZE, THREADS = 64, 2
EPOCH_SIZE = 32 * BATCH_SIZE
CROP = "random-crop --size 224 + flip --horizontal --chance 0.5"
DATA_LOADER = "a DataLoader, two persistent workers, `decode_image` + v2"

MEMORY_SCRIPT = f"""
import imgpre, sys
loader = imgpre.Loader(sys.argv[1], "{CROP} + tensorize", batch_size={BATCH_SIZE}, labels="dirs",
                       shuffle=True, threads={THREADS})
for epoch in range(int(sys.argv[2])):
    loader.set_epoch(epoch)
    for batch in loader:
        pass
"""


def linked_photos(inputs, count):
    """So many links to the photos, over and over, in ten classes."""
    folder = inputs.cache / f"train-{count}"
    links = [folder / str(index % 10) / f"{index:06}.jpg" for index in range(count)]
    for link, photo in zip(links, itertools.cycle(inputs.files)):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(photo.resolve())
    return folder, links


class Photos(Dataset):
    def __init__(self, files, more_steps):
        crop = [v2.RandomResizedCrop(224), v2.RandomHorizontalFlip()]
        self.transform = v2.Compose([*crop, *more_steps, v2.ToDtype(torch.float32, scale=True)])
        self.files = [str(path) for path in files]

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        return self.transform(decode_image(self.files[index], ImageReadMode.RGB)), index % 10


def whole_epoch(loader):
    epochs = itertools.count()

    def contestant():
        if isinstance(loader, imgpre.Loader):
            loader.set_epoch(next(epochs))
        if sum(1 for _ in loader) != math.ceil(EPOCH_SIZE / BATCH_SIZE):
            raise SystemExit("a loader has left out some batches")

    return contestant


def speed(table, inputs, is_augmented):
    folder, files = linked_photos(inputs, EPOCH_SIZE)
    chain = f"{CROP} + {'rand-augment + ' * is_augmented}tensorize"
    options = {"batch_size": BATCH_SIZE, "shuffle": True}
    ours = imgpre.Loader(folder, chain, labels="dirs", threads=THREADS, **options)
    dataset = Photos(files, [v2.RandAugment()] * is_augmented)
    theirs = DataLoader(dataset, num_workers=THREADS, persistent_workers=True, **options)
    # The workers start before DALI does, or they would hold its pipe open.
    whole_epoch(theirs)()
    with dali("augmented" if is_augmented else "training", files, THREADS, BATCH_SIZE) as others:
        our_time, their_time, *dali_times = race(
            whole_epoch(ours), whole_epoch(theirs), *others, rounds=4, before=None
        )
    job = "the same with `rand-augment`" if is_augmented else f"{EPOCH_SIZE} random crops to f32"
    table.speed(job, DATA_LOADER, our_time, their_time, 1 if is_augmented else 2.5)
    for time in dali_times:
        table.speed(job, f"{DALI} (other pixels)", our_time, time, 1)


def memory(table, inputs):
    def peak(count, epochs):
        folder, _ = linked_photos(inputs, count)
        return peak_megabytes(sys.executable, "-c", MEMORY_SCRIPT, folder, epochs)

    once = peak(EPOCH_SIZE, 1)
    table.fact("peak memory of the Python process, one epoch", f"{once:.0f} MB")
    for job, more in [
        ("over ten epochs", peak(EPOCH_SIZE, 10)),
        ("at ten times the files", peak(10 * EPOCH_SIZE, 1)),
    ]:
        result = f"{more:.0f} MB, {more / once:.2f}x"
        table.fact(f"the same {job}", result, "at most 1.1x", more <= 1.1 * once)


def loaders(table, inputs):
    table.section("The loader, on two threads")
    if table.wants("random-crop"):
        speed(table, inputs, is_augmented=False)
    if table.wants("rand-augment"):
        speed(table, inputs, is_augmented=True)
    if table.wants("memory"):
        memory(table, inputs)
