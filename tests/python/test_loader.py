"""imgpre.Loader against the command: its sources, its arrays and its failures."""

import gc
import io
import json
import os
import pickle
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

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
    make_masks_and_boxes,
    make_photos,
)
from support import noise, run
from trees import save

pytestmark = [
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("ignore:.*left out:imgpre.ImgpreWarning"),
]
ALL_KEYS = ("images", "labels", "names", "suffixes", "drawn")


@pytest.mark.parametrize("chain", [RANDOM, f"{RANDOM} --copies 3", TILE])
def test_an_epoch_is_what_tensorize_writes(chain):
    make_photos("in", 23, bad={0, 5, 6, 22})
    loader = imgpre.Loader(
        "in", chain, batch_size=4, labels="dirs", shuffle=True, seed=7, threads=3
    )
    assert loader.classes == ["cat", "dog"]
    for epoch in (0, 3, 0):
        loader.set_epoch(epoch)
        options = ["--labels", "dirs", "--shuffle", "--seed", 7, "--epoch", epoch]
        expected, batches = by_the_command(chain, "in", *options), list(loader)
        assert_rows_equal(batches, expected, ALL_KEYS)
        assert {len(batch.images) for batch in batches[:-1]} == {4}
        assert loader.failures == expected["failures"] and len(loader.failures) == 4


def test_options_may_stand_in_the_chain():
    make_photos("in", 7)
    typed = imgpre.Loader("in", f"{RANDOM} --shuffle --seed 4 --batch-size 3")
    named = imgpre.Loader("in", RANDOM, shuffle=True, seed=4, batch_size=3)
    assert_batches_equal(list(typed), list(named))


def test_lists_archives_and_shards():
    names = make_photos("in", 10)
    Path("list.txt").write_text("".join(f"in/{name}\n" for name in names))
    shutil.make_archive("in", "zip", "in")
    shutil.make_archive("in", "gztar", "in")
    run("pack", "--labels", "dirs", "--shard-items", 4, "in", "-o", "shards/%d.tar")
    shards = sorted(Path("shards").glob("*.tar"))
    for source, options, words in [
        ("list.txt", {"root": "in"}, ["-T", "list.txt", "--root", "in"]),
        ([], {"root": "in", "files_from": "list.txt"}, ["-T", "list.txt", "--root", "in"]),
        (Path("in.zip"), {"shuffle": True}, ["in.zip", "--shuffle"]),
        ("in.tar.gz", {}, ["in.tar.gz"]),
        (iter(shards), {"shuffle": True}, [*shards, "--shuffle"]),
        ("shards/*.tar", {}, shards),
    ]:
        loader = imgpre.Loader(source, RANDOM, batch_size=3, labels="dirs", **options)
        expected = by_the_command(RANDOM, "--labels", "dirs", *words)
        assert len(loader) == 4
        for _ in range(2):
            loader.set_epoch(0)
            assert_rows_equal(list(loader), expected, ALL_KEYS)


def test_a_name_that_exists_is_no_pattern():
    make_photos("in[1]", 2)
    make_photos("in1", 3)
    assert len(imgpre.Loader("in[1]", RANDOM)) == 2


def test_a_set_that_lacks_a_class_takes_the_ids_of_another():
    classes = ["cat", "label", "sea lion, young", os.fsdecode(b"z\xe8bre")]
    for name in classes:
        save(Path("train", name, "a.png"))
    shutil.copytree("train", "val", ignore=shutil.ignore_patterns("cat"))
    train = imgpre.Loader("train", "convert", labels="dirs")
    val = imgpre.Loader("val", "convert", batch_size=4, labels="dirs", classes=train.classes)
    for loader in (val, pickle.loads(pickle.dumps(val))):
        assert [batch.labels.tolist() for batch in loader] == [[1, 2, 3]]


def test_a_list_is_an_option_s_values():
    pixels = save(Path("a.png"))
    (batch,) = imgpre.Loader("a.png", "convert", bands=[2, 1, 0])
    np.testing.assert_array_equal(batch.images[0], pixels[:, :, ::-1])


@pytest.mark.parametrize(
    ("chain", "shuffle", "epochs", "warns"),
    [
        (RANDOM, False, [None, None], True),
        ("resize --size 8", True, [None, None], True),
        ("resize --size 8", False, [None, None], False),
        (RANDOM, True, [None, 1], False),
        (RANDOM, True, [0, 0], False),
    ],
)
def test_forgetting_set_epoch_is_a_warning(chain, shuffle, epochs, warns, recwarn):
    loader = imgpre.Loader([encoded_noise()] * 3, chain, shuffle=shuffle)
    next(iter(loader))  # a look at the first batch is no epoch
    for epoch in epochs:
        if epoch is not None:
            loader.set_epoch(epoch)
        list(loader)
    assert ["set_epoch" in str(warning.message) for warning in recwarn] == [True] * warns


def test_setting_an_attribute_sets_the_key():
    (batch,) = imgpre.Loader([encoded_noise()], RANDOM)
    batch.images = "moved"
    assert batch["images"] == pickle.loads(pickle.dumps(batch)).images == "moved"


def encoded_noise():
    stream = io.BytesIO()
    Image.fromarray(noise(24, 24)).save(stream, "png")
    return stream.getvalue()


def test_pages_are_items():
    pages = [Image.fromarray(noise(12, 9, seed=seed)) for seed in range(5)]
    pages[0].save("scan.tif", save_all=True, append_images=pages[1:])
    batches = list(imgpre.Loader("scan.tif", "convert", batch_size=2, frames="all"))
    np.testing.assert_array_equal(joined(batches, "images"), np.stack(pages))
    with pytest.warns(imgpre.ImgpreWarning, match="scan.tif: .*page"):
        assert len(list(imgpre.Loader("scan.tif", "convert"))) == 1


def test_paths_may_come_with_a_list_of_labels():
    paths = [Path("in", folder, "same.png") for folder in "abc"]
    pixels = [save(path, seed=i) for i, path in enumerate(paths)]
    loader = imgpre.Loader(paths, "convert", batch_size=3, labels=[0, 1, 2], shuffle=True, seed=1)
    (batch,) = loader
    assert sorted(batch.labels) == [0, 1, 2]
    np.testing.assert_array_equal(batch.images, [pixels[i] for i in batch.labels])
    with pytest.raises(ValueError, match="2 labels need as many paths"):
        imgpre.Loader(paths, "convert", labels=[0, 1])


def test_paths_may_be_paired_with_labels_and_come_twice():
    paths = [f"in/{name}" for name in make_photos("in", 3)]
    pairs = [(paths[row], 10 * row) for row in (2, 0, 2, 1)]
    (batch,) = pickle.loads(pickle.dumps(imgpre.Loader(pairs, RANDOM, batch_size=4)))
    assert batch.labels.tolist() == [20, 0, 20, 10]
    with pytest.raises(ValueError, match=f"{paths[0]} is listed twice"):
        imgpre.Loader([*pairs, (paths[0], 5)], RANDOM)
    with pytest.raises(ValueError, match="no label, as it is only one of"):
        list(imgpre.Loader([(shutil.make_archive("in", "zip", "in"), 1)], RANDOM))


def test_a_set_has_one_order_in_every_process():
    names = make_photos("in", 12)
    loader = imgpre.Loader({f"in/{name}" for name in names}, RANDOM, batch_size=12, root="in")
    assert next(iter(loader)).names == sorted(names)


class Again:
    def __init__(self, items):
        self.items = items

    def __iter__(self):
        yield from self.items


@pytest.mark.parametrize("kind", [list, iter, Again])
@pytest.mark.parametrize("shuffle", [False, True])
def test_an_iterable_of_bytes_gives_what_files_named_by_index_do(kind, shuffle):
    items = make_items(21, bad={1, 2, 20})
    for index, data in enumerate(items):
        Path(str(index)).write_bytes(data)
    expected = by_the_command(RANDOM, *range(21), *["--shuffle"] * shuffle, "--copies", 2)
    expected["labels"] = np.int64(expected["names"]) * 10
    options = {"batch_size": 5, "shuffle": shuffle, "copies": 2, "threads": 2}
    pairs = [(memoryview(data), index * 10) for index, data in enumerate(items)]
    for loader in [
        imgpre.Loader(kind(pairs), RANDOM, **options),
        imgpre.Loader(
            kind([{"bytes": x} for x in items]), RANDOM, labels=range(0, 210, 10), **options
        ),
    ]:
        assert_rows_equal(list(loader), expected, ALL_KEYS)
        assert loader.failures == expected["failures"]


def test_an_iterator_is_read_only_a_little_ahead_and_only_once():
    data, taken = make_items(1)[0], []

    def endless():
        while True:
            taken.append(None)
            yield data

    loader = imgpre.Loader(endless(), RANDOM, batch_size=4, threads=1)
    for _ in zip(range(5), loader, strict=False):
        pass
    assert 20 <= len(taken) < 20 + 100
    with pytest.raises(TypeError, match="no length"):
        len(loader)
    with pytest.raises(ValueError, match="one epoch"):
        iter(loader)


def test_masks_and_boxes():
    make_masks_and_boxes(Path(), 11)
    options = {"masks": "masks", "mask_dtype": "i64", "annotations": Path("boxes.json")}
    words = ["--masks", "masks", "--mask-dtype", "i64", "--annotations", "boxes.json"]
    chain = "random-crop --size 16 + affine --rotate -9..9 + tensorize --mask-fill 9"
    expected = by_the_command(chain, "in", "--shuffle", *words)
    batches = list(imgpre.Loader("in", chain, batch_size=4, shuffle=True, **options))
    assert_rows_equal(batches, expected, ["images", "masks", "boxes", "box_labels"])
    counts = np.concatenate([np.diff(batch.box_offsets) for batch in batches])
    assert list(counts) == list(np.diff(expected["box_offsets"])) and counts.sum() > 5
    assert all(batch.box_offsets[0] == 0 and batch.labels is None for batch in batches)
    assert next(iter(imgpre.Loader("in", chain, **options))).boxes.shape == (0, 4)


@pytest.mark.parametrize(
    ("config", "other"),
    [
        ({"image_processor_type": "Qwen2VLImageProcessor", "min_pixels": 784}, "image_grid_thw"),
        (
            {
                "image_processor_type": "LlavaNextImageProcessor",
                "size": {"shortest_edge": 16},
                "crop_size": {"height": 16, "width": 16},
                "image_grid_pinpoints": [[16, 32], [32, 16], [64, 64]],
            },
            "image_sizes",
        ),
    ],
)
def test_a_model_s_arrays_are_joined_or_padded_batch_by_batch(config, other):
    Path("model.json").write_text(json.dumps(config))
    for index, size in enumerate([(30, 15), (90, 70), (15, 30), (31, 16), (16, 31)]):
        save(Path(f"in/{index}.png"), noise(*size))
    chain = "tensorize --hf-config model.json"
    batches = list(imgpre.Loader("in", chain, batch_size=2))
    for batch in batches:
        expected = by_the_command(chain, *(f"in/{name}" for name in batch.names))
        assert_rows_equal([batch], expected, ["images", other])
        assert getattr(batch, other) is batch[other]
    assert len(batches) == 3 and batches[0].images.shape != batches[1].images.shape


@pytest.mark.parametrize("source", ["in", "items"])
def test_with_buckets_each_batch_has_one_size_and_nothing_is_lost(source):
    names, items = make_photos("in", 43, bad={4, 9}), make_items(43, bad={4, 9})
    chain = imgpre.Chain(BUCKET)
    loader = imgpre.Loader(
        "in" if source == "in" else iter(items), BUCKET, batch_size=4, shuffle=True, threads=3
    )
    batches = list(loader)
    indices = [names.index(n) if source == "in" else int(n) for n in joined(batches, "names")]
    assert sorted(indices) == sorted({*range(43)} - {4, 9})
    for index, image in zip(indices, (x for batch in batches for x in batch.images), strict=True):
        np.testing.assert_array_equal(image, chain(items[index]), strict=True)
    sizes = {batch.images.shape[2:] for batch in batches}
    assert len(sizes) >= 3 and sum(len(batch.names) < 4 for batch in batches) <= len(sizes) + 1
    assert len(batches) <= len(loader) <= len(batches) + 1


@pytest.mark.parametrize("chain", [RANDOM, BUCKET, TILE, f"resize --scale 1..2 + {TILE}"])
@pytest.mark.parametrize("drop_last", [False, True])
def test_len_is_the_number_of_batches(chain, drop_last):
    make_photos("in", 29)
    loader = imgpre.Loader("in", chain, batch_size=4, shuffle=True, drop_last=drop_last)
    for epoch in range(3):
        loader.set_epoch(epoch)
        count, sizes = len(loader), [len(batch.names) for batch in loader]
        assert count == len(sizes) and not loader.failures
        assert set(sizes) == {4} or not drop_last


@pytest.mark.parametrize(
    "chain",
    [
        "tile --size 8 + crop --random 3..6 + tensorize --pad-to 6",
        "select --min-side 2 + crop --random 3..6 + tensorize --pad-to 6",
        "tile --size 8 + resize --size 4..40 + select --min-side 6 + resize --size 4 + tensorize",
        "resize --size 9..40 + select --min-side 14 + resize --size 4 + tensorize --copies 3",
        "affine --translate 0..26,0 + tile --size 8 + select --min-data 1 + tensorize",
        "resize --size 32 + erase --box 0,0,32,2 + affine --translate 0..26,0 + trim + "
        "bucket --size 16 --multiple 4 + tensorize",
    ],
)
@pytest.mark.parametrize("part", [None, "0/1"])
def test_no_epoch_loses_items_to_the_sizes_that_another_drew(chain, part):
    make_photos("in", 12)
    loader = imgpre.Loader("in", chain, batch_size=2, part=part)
    for epoch in range(3):
        loader.set_epoch(epoch)
        batches = list(loader)
        assert loader.failures == [] and not any(batch.is_repeat for batch in batches)
        assert batches and (len(batches) == len(loader) or not part)


def test_a_file_that_changes_size_after_the_count_is_left_out():
    names = make_photos("in", 6)
    for chain in (BUCKET, TILE):
        loader = imgpre.Loader("in", chain, batch_size=2)
        original = Path("in", names[0]).read_bytes()
        save(Path("in", names[0]), noise(90, 20))
        assert set(joined(list(loader), "names")) == set(names[1:])
        assert loader.failures == [(names[0], "it has changed since the batches were counted")]
        Path("in", names[0]).write_bytes(original)


def test_arrays_are_aligned_and_stay_valid_while_held():
    make_photos("in", 24)
    chain = "resize --size 256 + tensorize"  # large enough for its memory to be used again
    loader = imgpre.Loader("in", chain, batch_size=2, labels="dirs", prefetch=1)
    held = [batch.images[1, :, ::2] for i, batch in enumerate(loader) if i % 4 == 0]
    for batch in loader:
        assert batch.images.ctypes.data % 64 == batch.labels.ctypes.data % 64 == 0
        batch.images[:] = 0
    del loader
    gc.collect()
    np.testing.assert_array_equal(held, by_the_command(chain, "in")["images"][1::8, :, ::2])


def test_the_caller_may_supply_the_memory():
    make_masks_and_boxes(Path(), 7)
    blocks = []

    def allocate(size):
        blocks.append(bytearray(b"\xaa" * size))
        return blocks[-1]

    options = {"batch_size": 3, "masks": "masks", "annotations": "boxes.json"}
    batches = list(imgpre.Loader("in", RANDOM, allocate=allocate, **options))
    assert_batches_equal(batches, list(imgpre.Loader("in", RANDOM, **options)))
    addresses = [x.ctypes.data for b in batches for x in b.values() if isinstance(x, np.ndarray)]
    assert sorted(addresses) == sorted(np.frombuffer(x, np.uint8).ctypes.data for x in blocks)

    shared = bytearray(1 << 20)
    for allocate, cause in [
        (bytes, "can be written"),
        (lambda size: bytearray(size - 1), "bytes or more"),
        (lambda size: shared, "still has"),
    ]:
        with pytest.raises(imgpre.Error, match=cause):
            list(imgpre.Loader("in", RANDOM, allocate=allocate))


def test_a_bad_file_is_a_warning_or_under_strict_an_exception():
    names = make_photos("in", 6, bad={4})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert len(list(imgpre.Loader("in", RANDOM))) == 5
    assert [(w.category, w.filename) for w in caught] == [(imgpre.ImgpreWarning, __file__)]
    assert str(caught[0].message).startswith(f"{names[4]}: left out: ")

    batches = iter(imgpre.Loader("in", RANDOM, batch_size=2, strict=True))
    assert next(batches).names + next(batches).names == names[:4]
    with pytest.raises(imgpre.DataError, match=f"{names[4]}: .*image"):
        next(batches)


def test_many_bad_files_do_not_flood_the_log():
    loader = imgpre.Loader([b""] * 50, RANDOM)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        list(loader)
    assert [str(w.message).split(":")[0] for w in caught] == [*"0123456789", "left out"]
    assert len(loader.failures) == 50


@pytest.mark.parametrize(
    ("source", "chain", "options", "kind", "cause"),
    [
        ("trian/", RANDOM, {}, FileNotFoundError, "trian/"),
        ("empty", RANDOM, {}, imgpre.DataError, "no images"),
        ([], RANDOM, {}, ValueError, "no input"),
        ("in", "flop", {}, ValueError, "did you mean 'flip'"),
        ("in", "tensorize", {"batch_size": 2}, imgpre.DataError, "001.jpg: it is 40x16 .* 24x24"),
        ("in", "bucket --size 64..256", {"copies": 2}, ValueError, "one bucket"),
        ("in", RANDOM, {"batch_size": 0}, ValueError, "batch-size"),
        ("in", RANDOM, {"copys": 2}, ValueError, "did you mean '--copies'"),
        ("in", RANDOM, {"num_workers": 2}, ValueError, "a Loader has threads"),
        ("in", RANDOM, {"classes": {"cat": 0}}, TypeError, "a list, in order"),
        ("shards/*.tar", RANDOM, {}, FileNotFoundError, "shards/"),
        ("in", RANDOM, {"part": "2/2"}, ValueError, "K/N"),
        ("in", RANDOM, {"labels": "none.csv"}, ValueError, "none.csv"),
        (b"bytes", RANDOM, {}, TypeError, "not bytes"),
        ([b"", 5], RANDOM, {}, TypeError, "not int"),
        ([noise(4, 4)], RANDOM, {}, TypeError, "not arrays of pixels"),
        ([b""], RANDOM, {"labels": [1, 2]}, ValueError, "2 labels for 1 items"),
        (iter([b""]), RANDOM, {"labels": [1, 2]}, ValueError, "2 labels for 1 items"),
        (iter([b""] * 3), RANDOM, {"labels": [1, 2]}, ValueError, "more items than the 2"),
        ("in", RANDOM, {"labels": {"a.jpg": 1}}, TypeError, "not dict"),
        ([("in/a.jpg", 1)], RANDOM, {"labels": "dirs"}, ValueError, "come with labels"),
        (io.StringIO("in/a.jpg\n"), RANDOM, {}, TypeError, "not StringIO"),
    ],
)
def test_errors_name_their_cause(source, chain, options, kind, cause):
    make_photos("in", 4)
    Path("empty").mkdir()
    with pytest.raises(kind, match=cause):
        list(imgpre.Loader(source, chain, **options))
