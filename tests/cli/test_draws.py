"""Random steps: what they draw, and that the manifest's `drawn` tells all of it."""

import io
import math
import random
import re
import shlex
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotation_files import read_coco, save_photo, write, write_coco
from draw_models import key_of_copy, rank, shares
from support import assert_same, noise, read_json_lines, run
from trees import load, make_classes, save, snapshot, visible

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TRAINING = "random-crop --size 8 + flip --horizontal --chance 0.5 + gauss -s 0.1..2"


def imgpre(line, **options):
    return run(*shlex.split(line), **options)


def drawn_for(chain, copies, size=(12, 9), more=""):
    """The plain chains of that many draws for one image, without their ending."""
    save(Path("a.png"), noise(*size))
    imgpre(f"{chain} + tensorize --size 1 a.png --copies {copies} -o drawn.npy {more}")
    lines = read_json_lines("drawn.npy.jsonl")
    return [line["drawn"].rpartition("tensorize")[0].removesuffix(" + ") for line in lines]


def numbers_in(text):
    return [float(number) for number in re.findall(r"-?\d[\d.]*(?:e-?\d+)?", text)]


def model_box(numbers, width, height, scale, ratio):
    def uniform(low, high):
        return low + next(numbers) * (high - low)

    for _ in range(10):
        area = width * height * uniform(*scale)
        aspect = math.exp(uniform(*map(math.log, ratio)))
        w, h = round(math.sqrt(area * aspect)), round(math.sqrt(area / aspect))
        if 0 < w <= width and 0 < h <= height:
            return [int(uniform(0, width - w + 1)), int(uniform(0, height - h + 1)), w, h]
    w = min(width, round(height * ratio[1]))
    h = min(height, round(width / ratio[0]))
    return [(width - w) // 2, (height - h) // 2, w, h]


@pytest.mark.parametrize(
    ("size", "options", "scale", "ratio", "seed", "epoch"),
    [
        ((200, 150), "", (0.08, 1), (3 / 4, 4 / 3), 0, 0),
        ((15, 200), "", (0.08, 1), (3 / 4, 4 / 3), 5, 0),
        ((200, 15), "--scale 10..50%", (0.1, 0.5), (3 / 4, 4 / 3), 0, 3),
        ((200, 200), "--scale 0,0.3 --ratio 0.001,90", (0, 0.3), (0.001, 90), 2**64 - 1, 7),
    ],
)
def test_random_crop_draws_as_documented(size, options, scale, ratio, seed, epoch):
    chain = f"convert + random-crop --size 4x3 {options}"
    for copy, text in enumerate(drawn_for(chain, 200, size, f"--seed {seed} --epoch {epoch}")):
        numbers = shares(key_of_copy(rank(seed, "a.png", epoch), copy), place=1)
        next(numbers)
        box = ",".join(map(str, model_box(numbers, *size, scale, ratio)))
        assert text == f"convert + crop --box {box} + resize --size 4x3 --filter bilinear"


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_random_crop_has_pillows_pixels(name):
    save(Path(name), noise(150, 110))
    imgpre(f"random-crop --size 40x30 {name} --copies 12 -f png -o out/ --manifest m.jsonl")
    for line in read_json_lines("m.jsonl"):
        x, y, w, h = numbers_in(line["drawn"])[:4]
        expected = Image.open(name).crop((x, y, x + w, y + h)).resize((40, 30), Image.BILINEAR)
        assert_same(load(f"out/{line['output']}"), np.asarray(expected))


def test_a_sliver_keeps_at_least_one_pixel():
    assert set(drawn_for("random-crop --size 2 --ratio 9,10", 3, (1, 5))) == {
        "crop --box 0,2,1,1 + resize --size 2x2 --filter bilinear"
    }


@pytest.mark.parametrize(
    ("chain", "outcomes"),
    [
        ("crop --random 10x8", [f"crop --box {x},{y},10,8" for x in range(3) for y in range(2)]),
        ("crop --random 14x9", [f"crop --box {x},0,14,9" for x in (-2, -1, 0)]),
        ("flip --vertical --chance 50%", ["", "flip --vertical"]),
        ("flip --vertical --chance 0", [""]),
        ("flip --vertical --chance 1", ["flip --vertical"]),
        ("median -k 3..7", [f"median --kernel {k}" for k in (3, 5, 7)]),
        ("median -k 3..7 -k 5 --chance 1", ["median --kernel 5"]),
        ("resize --short=4..6", [f"resize --short {n}" for n in (4, 5, 6)]),
        ("resize --size 4..5", ["resize --size 4", "resize --size 5"]),
        ("resize --size 4..5x6..7", [f"resize --size {w}x{h}" for w in "45" for h in "67"]),
        ("resize --max-area 1023..1K", ["resize --max-area 1023", "resize --max-area 1024"]),
        ("crop --box -1..0,2,3,4..5", [f"crop --box {x},2,3,{h}" for x in (-1, 0) for h in "45"]),
        ("crop --random 12..12x9", ["crop --box 0,0,12,9"]),
    ],
)
def test_whole_outcomes_are_equally_likely(chain, outcomes):
    counts = Counter(drawn_for(chain, 1200))
    assert sorted(counts) == sorted(outcomes)
    expected = 1200 / len(outcomes)
    assert all(abs(count - expected) < 4 * math.sqrt(expected) for count in counts.values())


@pytest.mark.parametrize(
    ("chain", "ranges"),
    [
        ("gauss -s 0.1..2", [(0.1, 2)]),
        ("gauss -s 1e-9..2e-9", [(1e-9, 2e-9)]),
        ("resize --scale 50..150%", [(0.5, 1.5)]),
        ("threshold --value 20%..30%", [(20, 30)]),
        (
            "affine --rotate -10..10 --translate 0..1,-3..-2 --rotate 1..5",
            [(-10, 10), (0, 1), (-3, -2), (1, 5)],
        ),
    ],
)
def test_real_ranges_are_uniform_and_independent(chain, ranges):
    values = np.array([numbers_in(text) for text in drawn_for(chain, 1000)])
    low, high = np.array(ranges).T
    fractions = (values - low) / (high - low)
    assert fractions.min() >= 0 and fractions.max() <= 1
    assert np.abs(np.sort(fractions, axis=0).T - np.linspace(0, 1, 1000)).max() < 0.06
    correlations = np.atleast_2d(np.corrcoef(fractions.T))
    assert np.abs(correlations - np.eye(len(ranges))).max() < 0.12


def test_chance_leaves_the_steps_other_numbers_alone():
    always, sometimes = (drawn_for(f"gauss -s 1..2 {more}", 400) for more in ["", "--chance .2"])
    assert all(text in ("", whole) for text, whole in zip(sometimes, always, strict=True))
    assert 290 < sometimes.count("") < 350


STEPS = [
    "random-crop --size 24x20",
    "random-crop --size 18..30 --scale 0.3,1 --filter bicubic --like torchvision",
    "crop --random 28x22",
    "flip --horizontal --chance 0.5",
    "affine --rotate -30..30 --scale 0.8..1.2 --shear -0.2..0.2,0 --fill 0..100% --chance 0.7",
    "affine --rotate 0..360 --expand",
    "gauss -s 0.1..2 --chance 0.8",
    "median -k 3..5",
    "gray --chance 0.3",
    "lut --gamma 0.5..2",
    "lut --table 'a curve.csv' --chance 0.5",
    "deconvolve --psf psf.png --method lucy --iterations 1..3",
    "resize --short 20..40",
    "resize --short 24",
    "pad --size 90..99 --fill 0..255,7,0..255",
    "equalize",
    "jitter --brightness 0.4 --hue -0.1..0.2 --chance 0.8",
    "erase --fill 0..255",
    "rand-augment --magnitude 5..20",
    "tile --size 30x24",
]
ENDINGS = [
    "tensorize --mean 0.5 --std 0.25 --dtype f16",
    "tensorize --preset clip --size 16",
    "tensorize --preset yolo --size 32 --order bgr",
    "grid --tile 16 + tensorize",
    "grid --tile 16 + flip --vertical --chance 0.5 + tensorize",
    "convert",
]


@pytest.mark.parametrize("case", range(30))
def test_typing_what_was_drawn_gives_the_same_bytes(case):
    pick = random.Random(case)
    exif = Image.Exif()
    exif[0x0112] = 6
    save(Path("in/a.jpg"), noise(170, 130), exif=exif)
    save(Path("in/b.png"), noise(45, 38, 4))
    save(Path("psf.png"), noise(3, 3, 1))
    write(Path("a curve.csv"), "0,255\n128,20\n255,0\n")
    steps = [pick.choice(STEPS[:4]), *pick.sample(STEPS, 3)]
    pick.shuffle(steps)
    common = pick.sample(["--copies 3", "--fast-decode", "--alpha black", "--no-orient"], 2)
    line = f"{' + '.join(steps)} + {ENDINGS[case % len(ENDINGS)]} {' '.join(common)}"
    imgpre(f"{line} in --seed {case} -f npy -o out/ --manifest m.jsonl")

    entries = read_json_lines("m.jsonl")
    for entry in pick.sample(entries, min(len(entries), 5)):
        assert not re.search(r"\.\.|random|chance|copies|tile --|preset|seed", entry["drawn"])
        imgpre(f"{entry['drawn']} in/{entry['name']} -f npy -o again/ --manifest n.jsonl")
        (again,) = read_json_lines("n.jsonl")
        assert_same(np.load(f"again/{again['output']}"), np.load(f"out/{entry['output']}"))
        assert again["transform"] == entry["transform"]


@pytest.mark.parametrize("copies", [1, 2])
def test_what_was_drawn_is_decoded_at_the_same_reduced_size(copies):
    save(Path("a.jpg"), noise(400, 300))
    imgpre(f"random-crop --size 8 + tensorize a.jpg --fast-decode --copies {copies} -o x.npy")
    for row, entry in zip(np.load("x.npy"), read_json_lines("x.npy.jsonl"), strict=True):
        assert ("--fast-decode" in entry["drawn"]) == (copies == 1)
        imgpre(f"{entry['drawn']} a.jpg -o y.npy")
        assert_same(np.load("y.npy")[0], row)


def test_a_chain_that_draws_nothing_has_no_drawn():
    save(Path("a.png"))
    imgpre("flip --vertical + tensorize a.png --seed 3 --epoch 2 -o x.npy")
    assert "drawn" not in read_json_lines("x.npy.jsonl")[0]
    assert "seed" not in Path("x.npy.json").read_text()


def rows_by_name(more, **options):
    imgpre(f"{TRAINING} + affine --rotate -9..9 + tensorize {more} -o x.npy", **options)
    lines = read_json_lines("x.npy.jsonl")
    names = [line["name"] + line.get("suffix", "") for line in lines]
    return {name: row.tobytes() for name, row in zip(names, np.load("x.npy"), strict=True)}


def test_draws_follow_from_seed_epoch_and_name_alone():
    make_classes(Path("in"), 12, (40, 30))
    rows = rows_by_name("in --seed 4 --epoch 2 -j1")
    assert rows_by_name("in --seed 4 --epoch 2 -j3 --shuffle", env={"IMGPRE_CPU": "c"}) == rows
    assert rows_by_name("in --seed 4 --epoch 2 --sample 5").items() < rows.items()
    copies = rows_by_name("in --seed 4 --epoch 2 --copies 3")
    assert {name: copies[f"{name}_c0"] for name in rows} == rows
    assert len(set(copies.values())) == 36
    for other in ["--seed 4 --epoch 3", "--seed 2 --epoch 4", "--seed 5 --epoch 1", "--seed 4"]:
        assert not set(rows_by_name(f"in {other}").values()) & set(rows.values())


@pytest.mark.parametrize("epoch", [0, 1, 2])
def test_an_epoch_has_its_own_order_of_the_same_sample(epoch):
    names = list(make_classes(Path("in"), 20))
    imgpre(f"tensorize in --sample 9 --shuffle --seed 7 --epoch {epoch} -o x.npy")
    sample = sorted(names, key=lambda name: rank(7, name))[:9]
    expected = sorted(sample, key=lambda name: rank(7, name, epoch))
    assert [line["name"] for line in read_json_lines("x.npy.jsonl")] == expected


def test_each_tile_of_each_copy_draws_for_itself():
    for chain in ["tile --size 4 + gauss -s 1..2", "gauss -s 1..2 + tile --size 4 + gauss -s 1..2"]:
        assert len({text.split()[-1] for text in drawn_for(chain, 4, (12, 8))}) == 24


def test_copies_are_rows_that_resume_and_merge():
    make_classes(Path("in"), 5)
    line = f"{TRAINING} + tensorize --labels dirs --copies 3 --seed 2 --epoch 1 in"
    imgpre(f"{line} -o x.npy")
    assert np.load("x.labels.npy").tolist() == [0] * 9 + [1] * 6
    assert [entry["suffix"] for entry in read_json_lines("x.npy.jsonl")] == [
        "_c0",
        "_c1",
        "_c2",
    ] * 5
    assert "0 done, 5 skipped" in imgpre(f"{line} -o x.npy --resume").stderr

    for part in ["0/2", "1/2"]:
        imgpre(f"{line} --part {part} -o y.npy")
    run("merge", *Path().glob("y.part-*"), "-o", "y.npy")
    for ending in [".npy", ".labels.npy", ".npy.jsonl", ".npy.json"]:
        assert Path(f"y{ending}").read_bytes() == Path(f"x{ending}").read_bytes()

    imgpre(f"{line} --part 1/2 --epoch 2 -o y.npy")
    assert (
        "recipes differ" in run("merge", *Path().glob("y.part-*"), "-o", "z.npy", status=1).stderr
    )


@pytest.mark.parametrize("ending", ["-o out/", "+ tensorize -o x.npy", "+ pack -o out/"])
@pytest.mark.parametrize("change", ["--seed 1", "--epoch 1", "--copies 3"])
def test_resume_refuses_other_draws(ending, change):
    make_classes(Path("in"), 2)
    line = f"{TRAINING} in --copies 2 {ending} --resume"
    imgpre(line)
    assert "0 done, 2 skipped" in imgpre(line).stderr
    assert "recipe" in imgpre(f"{line} {change}", status=2).stderr


def test_copies_are_files_and_samples_of_shards():
    names = list(make_classes(Path("in"), 3))
    imgpre(f"{TRAINING} in --copies 3 -o files/")
    copies = [f"{name[:-4]}_c{copy}.png" for name in names for copy in range(3)]
    assert visible(Path("files")) == copies

    line = f"{TRAINING} + pack in --copies 3 --shard-items 4 -o shards/"
    imgpre(line)
    whole = snapshot(Path("shards"))
    sorted(Path("shards").glob("*.tar"))[1].unlink()
    imgpre(f"{line} --resume")
    assert visible(Path("shards")) == [name for name in whole if not name.startswith(".")]
    assert all(Path("shards", name).read_bytes() == whole[name] for name in visible(Path("shards")))
    run("unpack", *sorted(Path("shards").glob("*.tar")), "-o", "back/")
    for name in copies:
        assert_same(load(f"back/{name}"), load(f"files/{name}"))


def test_a_mask_follows_every_draw():
    labels = np.kron(noise(10, 8, 1) % 20, np.ones((6, 6), np.uint8))
    save(Path("in/a.png"), labels)
    save(Path("masks/a.png"), labels)
    chain = (
        "lut --gamma 1..1 --chance 0.5 + random-crop --size 30..40 --filter nearest + "
        "tile --size 25 + flip --vertical --chance 0.5 + crop --random 27x20 + "
        "affine --rotate -20..20 --filter nearest --chance 0.7"
    )
    ending = "tensorize --channels 1 --dtype u8 --masks masks --mask-fill 0"
    imgpre(f"{chain} + {ending} in --copies 5 --seed 9 -o x.npy")
    masks = np.load("x.masks.npy")
    assert_same(masks, np.load("x.npy").reshape(masks.shape))
    assert len({mask.tobytes() for mask in masks}) == 20

    imgpre(f"{chain} + tensorize --mask --mask-fill 0 masks --copies 5 --seed 9 -o y.npy")
    assert_same(np.load("y.npy").reshape(masks.shape), masks)


def test_boxes_follow_and_keypoints_swap_under_a_drawn_mirror():
    save_photo(Path("in/a.png"))
    categories = [{"id": 7, "name": "cat", "keypoints": ["left_ear", "right_ear"]}]
    cat = {"bbox": [60, 30, 50, 40], "keypoints": [70, 40, 2, 90, 50, 1]}
    write_coco(Path("a.json"), {"a.png": [cat]}, categories=categories)
    imgpre(
        "crop --random 180x90 + flip --horizontal --chance 0.5 in --copies 12 -o out/ "
        "--annotations a.json --annotations-out b.json --manifest m.jsonl"
    )
    records, entries = read_coco("b.json"), read_json_lines("m.jsonl")
    assert {"flip" in entry["drawn"] for entry in entries} == {False, True}
    for entry in entries:
        x, y = numbers_in(entry["drawn"])[:2]
        box, points = [60 - x, 30 - y, 50, 40], [70 - x, 40 - y, 2, 90 - x, 50 - y, 1]
        if "flip" in entry["drawn"]:
            box[0], points = 70 + x, [90 + x, 50 - y, 1, 110 + x, 40 - y, 2]
        (record,) = records[entry["output"]]
        assert (record["bbox"], record["keypoints"]) == (box, points)


def test_a_preview_shows_the_draws_of_the_run():
    make_classes(Path("in"), 1, (60, 40))
    imgpre("random-crop --size 20 in --seed 5 --preview a.png")
    imgpre("random-crop --size 20 in --seed 5 -o out/ --manifest m.jsonl")
    imgpre(f"{read_json_lines('m.jsonl')[0]['drawn']} in --preview b.png")
    assert_same(load("a.png"), load("b.png"))


def test_a_piped_image_draws_too():
    png = io.BytesIO()
    Image.fromarray(noise(40, 30)).save(png, "png")
    crops = [imgpre(f"crop --random 9 --seed {seed}", stdin=png.getvalue()) for seed in (1, 2, 1)]
    assert crops[0].stdout == crops[2].stdout != crops[1].stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("resize --size 8 --chance 0.5", "keep the size"),
        ("affine --rotate 9 --expand --chance 0.5", "keep the size"),
        ("random-crop --size 8 --chance 0.5", "keep the size"),
        ("tile --size 8 --chance 0.5", "keep the size"),
        ("tensorize --preset clip --chance 0.5", "keep the size"),
        ("gauss --chance 1.5", "from 0 to 1"),
        ("gauss --chance 0..1", "takes no range"),
        ("gauss --chanse 0.5", "did you mean '--chance'"),
        ("gauss -s 2..1", "as in 1..2"),
        ("gauss -s 0..1", "above 0"),
        ("gauss -s 1..", "not a finite number"),
        ("gauss -s ..1", "not a finite number"),
        ("gauss -s 1..2..3", "not a finite number"),
        ("affine --rotate -10...10", "three dots"),
        ("jitter --brightness 0...2", "three dots"),
        ("median -k 3..6", "must be odd"),
        ("resize --short 4..5.5", "whole number"),
        ("affine --rotate -1e300..1e300", "spans at most"),
        ("affine --scale 0..1", "singular"),
        ("affine --rotate 1 --fill black..white", "a number at each end"),
        ("affine " + "--rotate 0..1 " * 65, "at most 64 ranges"),
        ("threshold --value 20%..90", "per cent"),
        ("select --min-side 1..60 --max-side 50..90", "above --max-side"),
        ("tile --size 4..8", "takes no range"),
        ("tensorize --mean 0..1", "takes no range"),
        ("convert --quality 30..90", "takes no range"),
        ("random-crop", "--size"),
        ("random-crop --size 8 --scale 1,0.5", "smaller number first"),
        ("random-crop --size 8 --ratio 0,1", "above 0"),
        ("crop --random 8 --center 8", "exclude each other"),
        ("crop --random 8 --round floor", "not --random"),
        ("crop --random 8 --copies 0", "from 1 to"),
        ("crop --random 8 --copies 2 -o b.png", "--copies makes many"),
        ("crop --random 8 --copies 2 --in-place", "--copies makes many"),
        ("info --copies 2", "not for info"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(line, cause):
    save(Path("a.png"))
    has_place = re.search("-o |in-place|^info", line)
    assert cause in imgpre(f"{line} a.png {'' if has_place else '-o out/'}", status=2).stderr
    assert visible(Path()) == ["a.png"]


def test_copies_of_a_chain_that_draws_nothing_draw_a_warning():
    save(Path("a.png"))
    assert "all alike" in imgpre("gauss a.png --copies 2 -o out/").stderr
    assert visible(Path("out")) == ["a_c0.png", "a_c1.png"]


def test_a_draw_that_makes_no_sound_step_fails_only_its_image():
    make_classes(Path("in"), 2)
    result = imgpre("affine --scale -1..1 in --seed 424943 -o out/", status=3)
    assert "cat/00.png: affine: drew 'affine --scale 0'" in result.stderr
    assert visible(Path("out")) == ["dog/01.png"]
