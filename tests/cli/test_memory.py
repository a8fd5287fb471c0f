"""Memory stays bounded, however many files there are and however large they are."""

import os

import numpy as np
import pytest

from image_files import need_library
from support import IMGPRE, IS_SANITIZED, noise, peak_megabytes
from trees import save

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="sanitizers add memory of their own")


def fill(folder, image, count):
    folder.mkdir()
    for index in range(count):
        os.link(image, folder / f"{index:07}{image.suffix}")
    return folder


def test_the_main_job_takes_the_same_memory_for_ten_times_the_photos(tmp_path):
    save(tmp_path / "photo.jpg", noise(500, 375))
    peaks = []
    for count in (100, 1000):
        folder = fill(tmp_path / str(count), tmp_path / "photo.jpg", count)
        command = ["tensorize", "--preset", "imagenet", "-qj2", folder, "-f", "raw", "-o"]
        peaks.append(peak_megabytes(IMGPRE, *command, "/dev/null"))

    # Results that wait for a slow neighbour may take up to 4 MB a thread.
    assert max(peaks) <= 64
    assert peaks[1] - peaks[0] <= 2 * 4 + 1


def test_many_files_cost_only_their_names(tmp_path):
    save(tmp_path / "dot.png", noise(2, 2))
    peaks = []
    for count in (3000, 30000):
        folder = fill(tmp_path / str(count), tmp_path / "dot.png", count)
        peaks.append(peak_megabytes(IMGPRE, "tensorize", "-qj2", folder, "-o", tmp_path / "x.npy"))

    path_length = len(str(folder)) + len("/0000000.png")
    assert (peaks[1] - peaks[0]) * 2**20 / 27000 <= path_length + 100


@pytest.mark.parametrize("extension", ["jpg", "png"])
def test_a_large_image_streams(extension, tmp_path):
    path = tmp_path / f"large.{extension}"
    save(path, np.zeros((5000, 6000, 3), np.uint8), compress_level=1)
    output = tmp_path / f"out.{extension}"
    for chain in ["gauss -s 2 -j2", "resize --long 32 -j2", "resize --long 256 -j8"]:
        assert peak_megabytes(IMGPRE, *chain.split(), path, "-o", output) <= 48, chain


@pytest.mark.parametrize("threads", [1, 3])
def test_a_file_of_patches_holds_one_result_for_each_thread(threads, tmp_path):
    save(tmp_path / "photo.jpg", np.zeros((1120, 1400, 3), np.uint8))
    result_megabytes = 1120 * 1400 * 3 * 2 * 4 / 2**20
    folder = fill(tmp_path / "in", tmp_path / "photo.jpg", 7)
    command = f"tensorize --patch 14 --patch-frames 2 --arrays image_grid_thw -qj{threads}".split()
    peak = peak_megabytes(IMGPRE, *command, folder, "-o", tmp_path / "x.safetensors")
    (tmp_path / "x.safetensors").unlink()
    assert peak <= (threads + 0.5) * result_megabytes


def test_a_gif_s_first_frame_costs_the_same_however_many_follow(tmp_path):
    need_library("giflib")
    screen = b"GIF89a\1\0\1\0\x80\0\0" + bytes(6)
    dot = b",\0\0\0\0\1\0\1\0\0\2\2\x44\1\0"
    peaks = []
    for count in (2, 400_000):
        (tmp_path / "a.gif").write_bytes(screen + dot * count + b";")
        peaks.append(peak_megabytes(IMGPRE, "gray", tmp_path / "a.gif", "-o", tmp_path / "a.png"))
    assert peaks[1] - peaks[0] < 4
