"""--frames makes items of pages and frames, and a TIFF takes them back."""

import gzip
import io
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from handmade import tiff
from image_files import need_format, opened
from paged_files import animated_webp, chained_tiff, paged, pages_of
from support import IMGPRE, IS_SANITIZED, assert_same, noise, peak_megabytes, read_json_lines, run
from trees import load, make_tar, read_tar, save, snapshot, visible

PAGES = [noise(12, 9, 1, seed=1), noise(7, 15, 3), noise(12, 9, 1, seed=2), noise(5, 5, 4)]
GRAYS = [noise(12, 9, 1, seed=seed) for seed in range(5)]
NAMES = [f"doc_f{index:04}.tif" for index in range(len(PAGES))]
KIND, TILE_WIDTH = 254, 322


@pytest.fixture(autouse=True)
def document(tmp_path, monkeypatch):
    need_format("tiff")
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/doc.tif").write_bytes(paged(PAGES))


def frames_of(data, *options, status=0):
    """By name, in order."""
    words = ["convert", "--frames", "all", *options, "--tar", "-f", "png"]
    members = read_tar(run(*words, stdin=data, status=status).stdout)
    return {name: load(member) for name, member in members.items()}


def assert_pages(actual, expected):
    for one, other in zip(actual, expected, strict=True):
        assert_same(one, other)


def with_bad_page(pages, index):
    """Its compression is one that nobody knows."""
    return chained_tiff([(page, {259: 999} if i == index else {}) for i, page in enumerate(pages)])


def test_the_default_is_the_first_page_and_names_the_option():
    result = run("convert", "in", "-o", "out/")
    assert "only the first is read; --frames all" in result.stderr
    assert_pages(pages_of("out/doc.tif"), PAGES[:1])


@pytest.mark.parametrize(
    ("frames", "taken"),
    [("all", [0, 1, 2, 3]), ("0", [0]), ("2", [2]), ("1-2", [1, 2]), ("2-9", [2, 3]), ("3-", [3])],
)
def test_pages_become_items(frames, taken):
    result = run("convert", "in", "--frames", frames, "-o", "out/", "--manifest", "m", "--strict")
    assert "warning" not in result.stderr
    assert visible(Path("out")) == [NAMES[i] for i in taken]
    assert_pages([load(f"out/{NAMES[i]}") for i in taken], [PAGES[i] for i in taken])
    lines = [(line["name"], line["file"], line["frame"]) for line in read_json_lines("m")]
    assert lines == [(NAMES[i], "doc.tif", i) for i in taken]


def test_a_file_of_one_frame_keeps_its_name_and_lacks_the_others():
    save(Path("in/photo.png"))
    run("convert", "in", "--frames", "0", "-o", "out/")
    assert visible(Path("out")) == ["doc_f0000.tif", "photo.png"]
    result = run("convert", "in", "--frames", "4", "-o", "none/", status=1)
    assert "doc.tif: it has no page or frame 4: its last is 3" in result.stderr
    assert "photo.png: it has no page or frame 4: its last is 0" in result.stderr


@pytest.mark.parametrize("frames", ["first", "3-1", "-1", "1,2", "1-2-3", "9" * 30])
def test_a_bad_range_is_refused(frames):
    result = run("convert", "in", f"--frames={frames}", "-o", "out/", status=2)
    assert "is not all, one number, or a range" in result.stderr


def test_too_many_frames_fail_their_file():
    run("convert", "in", "--frames", "all", "--max-frames", 4, "-o", "out/")
    result = run("convert", "in", "--frames", "all", "--max-frames", 3, "-o", "few/", status=1)
    assert "doc.tif: it has more than 3 pages or frames; --max-frames" in result.stderr


def test_thumbnails_masks_and_levels_are_not_pages():
    large, small = noise(64, 32, 1), noise(32, 16, 1)
    directories = [
        (small, {KIND: 1}),
        (GRAYS[0], {}),
        (small, {KIND: 1}),
        (GRAYS[1], {KIND: 4}),
        (large, {TILE_WIDTH: 64}),
        (small, {TILE_WIDTH: 32}),
        (GRAYS[2], {KIND: 2}),
    ]
    assert_pages(frames_of(chained_tiff(directories)).values(), [GRAYS[0], large, GRAYS[2]])
    result = run("convert", "-f", "png", "--strict", stdin=chained_tiff(directories[:4]))
    assert_same(load(result.stdout), GRAYS[0])


@pytest.mark.parametrize("bad", [0, 2])
def test_a_damaged_page_fails_alone(bad):
    read = frames_of(with_bad_page(GRAYS, bad), status=3)
    assert list(read) == [f"stdin_f{index:04}.png" for index in range(5) if index != bad]
    assert_pages(read.values(), GRAYS[:bad] + GRAYS[bad + 1 :])


def test_a_cut_file_keeps_its_first_pages_and_a_circle_ends():
    data = chained_tiff([(page, {}) for page in GRAYS])
    assert_pages(frames_of(data[: len(data) * 7 // 10], status=3).values(), GRAYS[:3])
    assert_pages(frames_of(data[:-4] + data[4:8]).values(), GRAYS)


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


@pytest.mark.parametrize("name", ["in.tar", "in.tar.gz", "in.zip", "-"])
def test_pages_come_out_of_archives_and_streams(name):
    members = {"a.tif": paged(PAGES), "b.tif": paged(GRAYS[:1]), "c.tif": paged(GRAYS)}
    data = zipped(members) if name == "in.zip" else make_tar(members)
    Path(name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    read = frames_of(data, name, "-j", 3)
    assert list(read)[3:6] == ["a_f0003.png", "b.png", "c_f0000.png"]
    assert_pages(read.values(), PAGES + GRAYS[:1] + GRAYS)

    words = ["convert", name, "--multipage", "-j", 3, "-o", "out/", "--resume"]
    assert run(*words, "-n", stdin=data).stdout.count(b"-> out/c.tif\n") == 5
    run(*words, stdin=data)
    assert_pages(pages_of("out/a.tif") + pages_of("out/c.tif"), PAGES + GRAYS)
    assert "0 done, 10 skipped" in run(*words, stdin=data).stderr


def test_a_page_has_its_own_label_or_its_files():
    Path("in/doc.tif").write_bytes(paged(GRAYS[:3]))
    Path("labels.csv").write_text("name,label\ndoc.tif,body\ndoc_f0001.tif,cover\n")
    run("tensorize", "in", "--frames", "all", "--labels", "labels.csv", "-o", "x.npy")
    assert np.load("x.labels.npy").tolist() == [0, 1, 0]


def test_a_stack_of_masks_goes_with_a_stack_of_images():
    masks = [page // 64 for page in GRAYS]
    Path("masks").mkdir()
    Path("in/doc.tif").write_bytes(paged(GRAYS))
    Path("masks/doc.tif").write_bytes(paged(masks))
    run("flip", "--vertical", "in", "--frames", "1-3", "--masks", "masks", "-o", "out/")
    moved = [load(f"out/doc_f{index:04}.mask.png") for index in (1, 2, 3)]
    assert_pages(moved, [mask[::-1] for mask in masks[1:4]])


def test_each_page_draws_for_itself_in_any_range_part_or_file():
    Path("in/doc.tif").write_bytes(paged([noise(40, 40, 1)] * 4))
    chain = ["crop", "--random", "8", "in"]
    run(*chain, "--frames", "all", "-o", "all.tif")
    crops = pages_of("all.tif")
    assert len({crop.tobytes() for crop in crops}) == 4
    run(*chain, "--frames", "1-3", "--part", "1/2", "-o", "part/")
    assert 0 < len(visible(Path("part"))) < 3
    for name in visible(Path("part")):
        assert_same(load(f"part/{name}"), crops[NAMES.index(name)])


def test_resume_makes_only_the_missing_page():
    run("convert", "in", "--frames", "all", "-o", "out/")
    os.remove(f"out/{NAMES[2]}")
    result = run("convert", "in", "--frames", "all", "-o", "out/", "--resume")
    assert "1 done, 3 skipped" in result.stderr


def test_info_stats_check_and_pack_see_each_page():
    pages = [*GRAYS[:3], GRAYS[1]]
    Path("in/doc.tif").write_bytes(paged(pages))
    described = json.loads(run("info", "in", "--frames", "all", "--json").stdout)
    assert [(item["name"], item["frame"]) for item in described] == [
        (NAMES[i], i) for i in range(4)
    ]
    stats = json.loads(run("stats", "in", "--frames", "all", "--json").stdout)
    assert stats["mean"][0] == pytest.approx(np.mean(pages) / 255)
    found = run("check", "in", "--frames", "all", "--duplicates", status=None).stdout.decode()
    assert found.count("the same bytes as") == 1
    assert "doc.tif[3]" in found
    run("check", "in", "--frames", "all", "--print", "bad", status=2)
    shard = read_tar(run("pack", "in", "--frames", "all").stdout)
    assert_pages([load(data) for name, data in shard.items() if name.endswith("tiff")], pages)


def moving_patches(count):
    rng = np.random.default_rng(count)
    for index in range(count):
        is_whole = index % 11 == 7
        size = (24, 20) if is_whole else rng.integers(2, 12, 2)
        x, y = (0, 0) if is_whole else 2 * rng.integers(0, 5, 2)
        pixels = noise(*size, 4, seed=index)
        pixels[..., 3] = rng.choice([0, 90, 255], pixels.shape[:2])
        yield int(x), int(y), pixels, rng.random() < 0.6, bool(rng.random() < 0.3)


def as_shown(rgba):
    return np.where(rgba[..., 3:] > 0, rgba, 0)


@pytest.mark.parametrize("options", ["-j 1", "-j 3", "--shuffle -j 1", "--shuffle -j 3"])
def test_an_animation_is_composed_in_any_order(options):
    need_format("webp")
    data = animated_webp(24, 20, moving_patches(60))
    read = frames_of(data, *options.split())
    for name, expected in zip(sorted(read), pages_of(data), strict=True):
        assert_same(as_shown(read[name]), as_shown(expected), 1)


def test_a_damaged_frame_fails_with_those_drawn_over_it():
    need_format("webp")
    solid = [np.full((8, 8, 4), (index, 0, 0, 255), np.uint8) for index in range(6)]
    data = animated_webp(8, 8, [(0, 0, solid[i], i != 4, False) for i in range(6)])
    start = data.index(b"VP8L", data.index(b"VP8L", data.index(b"VP8L") + 1) + 1) + 8
    for jobs in (1, 3):
        read = frames_of(data[:start] + b"\0" + data[start + 1 :], "-j", jobs, status=3)
        assert_pages(read.values(), [solid[index] for index in (0, 1, 4, 5)])
    assert_pages(frames_of(data[:-9], status=3).values(), solid[:5])


def test_pages_go_back_into_one_file_or_stream():
    save(Path("in/last.png"), GRAYS[0])
    words = ["flip", "--vertical", "in", "--frames", "all", "--dpi", 200]
    run(*words, "-j", 3, "-o", "book.tif", "--resume")
    assert_pages(pages_of("book.tif"), [page[::-1] for page in [*PAGES, GRAYS[0]]])
    assert run(*words, "-j", 1, "-f", "tiff").stdout == Path("book.tif").read_bytes()
    assert "0 done, 5 skipped" in run(*words, "-o", "book.tif", "--resume").stderr
    assert "or in .tif for pages" in run(*words, "-o", "book.png", status=2).stderr


def test_pages_of_many_strips_are_joined():
    pages = [noise(600, 500, 3), noise(601, 450, 1)]
    result = run("convert", "--multipage", "-f", "tiff", stdin=paged(pages))
    assert_pages(pages_of(result.stdout), pages)


def test_a_folder_of_documents_stays_one_in_every_part():
    Path("in/more.tif").write_bytes(paged(GRAYS))
    save(Path("in/photo.png"))
    for part in range(4):
        run("convert", "in", "--multipage", "--part", f"{part}/4", "-o", "out/")
    assert visible(Path("out")) == ["doc.tif", "more.tif", "photo.png"]
    assert_pages(pages_of("out/doc.tif") + pages_of("out/more.tif"), PAGES + GRAYS)
    run("convert", "in/more.tif", "--multipage", "--frames", "1-2", "-o", "out/", "--resume")
    assert_pages(pages_of("out/more.tif"), GRAYS[1:3])


@pytest.mark.parametrize("bad", [0, 4])
@pytest.mark.parametrize("output", ["out/", "out/doc.tif"])
def test_a_file_that_lacks_a_page_is_never_taken_for_done(output, bad):
    Path("in/doc.tif").write_bytes(with_bad_page(GRAYS, bad))
    words = ["convert", "in", "--multipage", "-o", output]
    run(*words, "--strict", status=1)
    assert not Path("out/doc.tif").exists()
    for _ in range(2):
        assert "4 done, 0 skipped, 1 failed" in run(*words, "--resume", status=3).stderr
    assert_pages(pages_of("out/doc.tif"), GRAYS[:bad] + GRAYS[bad + 1 :])


def test_in_place_keeps_each_pages_tags():
    with open("in/doc.tif", "w+b") as file, TiffImagePlugin.AppendingTiffWriter(file) as writer:
        for index, page in enumerate(GRAYS):
            Image.fromarray(page).save(writer, "TIFF", description=f"page {index}", dpi=(99, 99))
            writer.newFrame()
    run("flip", "--vertical", "in", "--frames", "all", "--in-place")
    assert_pages(pages_of("in/doc.tif"), [page[::-1] for page in GRAYS])
    image = opened(Path("in/doc.tif").read_bytes())
    image.seek(3)
    assert (image.tag_v2[270], image.info["dpi"]) == ("page 3", (99, 99))


@pytest.mark.parametrize("options", [{"order": ">"}, {"big": True}])
def test_joined_pages_keep_their_byte_order_and_width(options):
    pixels = noise(9, 7, 1, np.uint16)
    Path("in/doc.tif").write_bytes(tiff(pixels, 1, tags={270: b"a caption\0"}, **options))
    run("convert", "in/doc.tif", "in/doc.tif", "--multipage", "--keep-metadata", "-o", "two.tif")
    data = Path("two.tif").read_bytes()
    assert (data[:4], data.count(b"a caption")) == (Path("in/doc.tif").read_bytes()[:4], 2)
    assert_pages([page.astype(np.uint16) for page in pages_of(data)], [pixels] * 2)


def test_in_place_loses_no_page():
    Path("in/doc.tif").write_bytes(with_bad_page(GRAYS, 2))
    Path("in/previews.tif").write_bytes(chained_tiff([(GRAYS[0], {KIND: k}) for k in (0, 1, 0)]))
    before = snapshot(Path("in"))
    words = ["flip", "--vertical", "in", "--in-place", "--frames"]
    assert "doc.tif: warning: it is left as it was" in run(*words, "all", status=3).stderr
    assert "give --frames all" in run(*words, "0-1", status=2).stderr
    assert snapshot(Path("in")) == before


def bytes_read_by_children():
    return int(Path("/proc/self/io").read_text().split()[1])


@pytest.mark.skipif(IS_SANITIZED, reason="sanitizers add memory of their own")
def test_a_thousand_pages_take_the_memory_of_a_few_and_linear_work():
    page = noise(256, 256, 1)
    peaks, reads = [], []
    for count in (250, 1000):
        Path("long.tif").write_bytes(chained_tiff([(page, {})] * count))
        before = bytes_read_by_children()
        words = ["convert", "--depth", 1, "long.tif", "--multipage", "-qj2", "-o", "out.tif"]
        peaks.append(peak_megabytes(IMGPRE, *words))
        reads.append(bytes_read_by_children() - before)
    assert peaks[1] - peaks[0] <= 4
    assert reads[1] <= 5 * reads[0]
    assert opened(Path("out.tif").read_bytes()).n_frames == 1000


def test_a_page_that_meets_a_file_of_its_name_stops_the_run(tmp_path):
    page = Image.new("L", (4, 4))
    page.save(tmp_path / "a.tif", save_all=True, append_images=[page.copy()])
    page.save(tmp_path / "a_f0001.tif")
    words = ["convert", "--frames", "all", "a.tif", "a_f0001.tif", "-o", "out/"]
    assert "rename one" in run(*words, cwd=tmp_path, status=2).stderr
