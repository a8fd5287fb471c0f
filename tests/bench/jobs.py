"""Whole jobs, from files to files."""

import os

import cv2
import numpy as np
import torch
from PIL import Image
from torchvision import transforms
from torchvision.io import ImageReadMode, decode_image
from torchvision.transforms import v2

from dali_peer import NAME as DALI
from dali_peer import batch_size_for, dali
from support import BUILD, IMGPRE, peak_megabytes
from timing import OUT, command, empty_output, folder_size, imgpre, race

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
MAIN_JOB = "tensorize --preset imagenet"
ONE_THREAD = ["env", "VIPS_CONCURRENCY=1", "MAGICK_THREAD_LIMIT=1", "OMP_NUM_THREADS=1"]


def tensor_script(files, load):
    """Streams rows to the file, which is faster than stacking them first."""

    def script():
        with open(OUT / "x.raw", "wb") as out:
            for path in files:
                out.write(np.ascontiguousarray(load(str(path))).data)

    return script


def torchvision_script(files):
    floats = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)]
    transform = v2.Compose([v2.Resize(256), v2.CenterCrop(224), *floats])
    return tensor_script(files, lambda path: transform(decode_image(path, ImageReadMode.RGB)))


def pillow_script(files):
    geometry = [transforms.Resize(256), transforms.CenterCrop(224)]
    floats = [transforms.ToTensor(), transforms.Normalize(MEAN, STD, inplace=True)]
    transform = transforms.Compose([*geometry, *floats])
    return tensor_script(files, lambda path: transform(Image.open(path).convert("RGB")))


def opencv_script(files):
    scale = np.float32(1 / 255 / np.array(STD))[:, None, None]
    bias = np.float32(np.array(MEAN) / STD)[:, None, None]

    def load(path):
        image = cv2.imread(path, cv2.IMREAD_COLOR_RGB)
        factor = 256 / min(image.shape[:2])
        image = cv2.resize(image, None, fx=factor, fy=factor)
        top, left = ((side - 224) // 2 for side in image.shape[:2])
        planes = np.float32(cv2.split(image[top : top + 224, left : left + 224]))
        planes *= scale
        planes -= bias
        return planes

    return tensor_script(files, load)


def bare_decode(files):
    return command(BUILD / "tests/bench/bare_decode", *files)


def describe_error(error):
    """In levels of 255. What is left of float rounding is far below a hundredth."""
    if error.max() < 0.01:
        return "none"
    return f"mean {error.mean():.2f}, most {error.max():.0f}; {np.mean(error > 0.01):.1%} differ"


def errors_of_peers(inputs, dali_contestants):
    """How far each one's tensor is from the pipeline that the models were trained with."""

    def levels_of(contestant):
        empty_output()
        contestant()
        tensor = np.fromfile(OUT / "x.raw", np.float32).reshape(-1, 3, 224, 224)
        return tensor * np.float32(STD)[:, None, None] * 255

    like_pillow = [MAIN_JOB, "--no-orient", inputs.photos, "-o", OUT / "x.raw"]
    contestants = {
        "imgpre": imgpre(*like_pillow),
        "torchvision `decode_image` + v2": torchvision_script(inputs.files),
        "the OpenCV script": opencv_script(inputs.files),
        **dict(zip([DALI], dali_contestants, strict=False)),
    }
    right = levels_of(pillow_script(inputs.files))
    return {name: describe_error(abs(levels_of(run) - right)) for name, run in contestants.items()}


def main_job(table, inputs):
    table.section("The main job")
    if not table.wants("tensorize"):
        return
    files, target = inputs.files, [inputs.photos, "-o", OUT / "x.npy"]
    with dali("imagenet", files, 1, batch_size_for(len(files)), OUT / "x.raw") as others:
        f32, u8, two, bare, vision, pillow, opencv, *dali_times = race(
            imgpre(MAIN_JOB, *target),
            imgpre(MAIN_JOB, "--dtype", "u8", *target),
            imgpre(MAIN_JOB, *target, jobs=2),
            bare_decode(files),
            torchvision_script(files),
            pillow_script(files),
            opencv_script(files),
            *others,
            rounds=15,
        )
        errors = errors_of_peers(inputs, others)
    job = f"{len(files)} photos to an f32 `imagenet` tensor"
    table.cost(job, "bare libjpeg-turbo decode", f32, bare, 0.85)
    table.cost("the same, u8", "bare libjpeg-turbo decode", u8, bare, 0.7)
    table.speed("f32", "torchvision `decode_image` + v2", f32, vision, 1.75)
    table.speed("f32", "Pillow + torchvision", f32, pillow)
    table.speed("f32", "an OpenCV script (other pixels)", f32, opencv, 1.15)
    for time in dali_times:
        table.speed("f32", f"{DALI} (other pixels)", f32, time)
    table.speed("f32, two threads", "imgpre on one", two, f32, 1.8)
    table.fact("serial share, by Amdahl's law", f"{max(2 * two / f32 - 1, 0):.0%}")
    peak = peak_megabytes(IMGPRE, *MAIN_JOB.split(), "-qj2", *target)
    table.fact("peak memory, two threads", f"{peak:.0f} MB", "at most 64 MB", peak <= 64)
    for name, error in errors.items():
        table.line("error against Pillow + torchvision, in levels", name, "", "", error, "")


def thumbnails(table, inputs):
    ours = imgpre("resize --long 256", inputs.photos, "-o", f"{OUT}/")
    vips = ["vipsthumbnail", *inputs.files, "--size", 256, "-o", f"{OUT}/%s.jpg[Q=95,strip]"]
    times = race(ours, command(*ONE_THREAD, *vips), rounds=5)
    table.speed("photos, `resize --long 256`, JPEG out", "`vipsthumbnail`", *times, 4)


def png_blur(table, inputs):
    def script():
        for path in sorted(inputs.lossless.glob("*.png")):
            cv2.imwrite(str(OUT / path.name), cv2.GaussianBlur(cv2.imread(str(path)), (0, 0), 1))

    ours = imgpre("gauss", inputs.lossless, "-o", f"{OUT}/")
    table.speed("12 PNGs, `gauss`, PNG out", "OpenCV", *race(ours, script), 2.5)
    sizes = []
    for contestant in (ours, script):
        empty_output()
        contestant()
        sizes.append(folder_size(OUT))
    ratio = sizes[0] / sizes[1]
    table.fact("the size of those files", f"{ratio:.2f}x OpenCV's", "at most 1x", ratio <= 1)


def huge_blur(table, inputs):
    path = inputs.large_jpeg(12000, 8400)
    vips = ["vips", "gaussblur", path, f"{OUT}/x.jpg[Q=95,subsample-mode=on]", 2]
    ours = imgpre("gauss -s 2", path, "-o", OUT / "x.jpg", jobs=2)
    times = race(ours, command("env", "VIPS_CONCURRENCY=2", *vips), rounds=3)
    table.speed("a 100-megapixel JPEG, `gauss -s 2`, two threads", "`vips gaussblur`", *times, 2)
    peak = peak_megabytes(IMGPRE, "gauss", "-s2", "-j2", path, "-o", OUT / "x.jpg")
    table.fact("its peak memory", f"{peak:.0f} MB", "at most 48 MB", peak <= 48)


def one_photo(table, inputs):
    path = sorted(inputs.files, key=os.path.getsize)[len(inputs.files) // 2]
    ours = imgpre("resize --long 256", path, "-o", OUT / "x.jpg")
    magick = command("convert", path, "-resize", "256x256", "-quality", 95, OUT / "x.jpg")
    times = race(ours, magick, rounds=40)
    table.speed("one small photo, the whole process", "ImageMagick `convert`", *times, 2)


def start_up(table, inputs):
    def process(*words):
        """Started more cheaply than by subprocess, whose own time would flatter the ratio."""
        words, environment = [os.fsencode(word) for word in words], dict(os.environb)
        to_nowhere = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]

        def contestant():
            child = os.posix_spawn(words[0], words, environment, file_actions=to_nowhere)
            if os.waitpid(child, 0)[1] != 0:
                raise SystemExit(f"{words} failed")

        return contestant

    empty_output()
    Image.new("RGB", (1, 1)).save(OUT / "dot.png")
    ours, empty = process(IMGPRE, "gray", OUT / "dot.png"), process(BUILD / "tests/bench/empty")
    times = race(ours, empty, rounds=300, before=None)
    table.cost("`gray` on a 1x1 PNG, the whole process", "an empty C program", *times, 3)


def shared_photo(table, inputs):
    job = ["tensorize --preset siglip", inputs.large_jpeg(4000, 3000), "-o", OUT / "x.npy"]
    times = race(imgpre(*job, jobs=2), imgpre(*job), rounds=40)
    table.speed("one 12-megapixel JPEG, `siglip`, two threads", "imgpre on one", *times, 1.6)


def fast_decode(table, inputs):
    folder = [inputs.large_jpeg(4000, 3000, skip) for skip in range(0, 120, 30)][0].parent
    pixels = [MAIN_JOB, "--dtype", "u8", folder, "-o"]
    fast, exact = imgpre(*pixels, OUT / "fast.npy", "--fast-decode"), imgpre(*pixels, OUT / "x.npy")
    table.speed("12-megapixel photos, `--fast-decode`", "imgpre without it", *race(fast, exact))
    fast()
    error = np.abs(np.load(OUT / "fast.npy").astype(float) - np.load(OUT / "x.npy"))
    psnr = 10 * np.log10(255**2 / np.mean(error**2))
    table.fact(
        "its error, in levels", f"mean {error.mean():.2f}, most {error.max():.0f}; {psnr:.0f} dB"
    )


def growth_with_pixels(table, inputs):
    paths = [inputs.large_jpeg(12000, 8400), inputs.large_jpeg(3795, 2656)]
    large, small = race(*(imgpre("gauss", path, "-o", OUT / "x.jpg") for path in paths), rounds=3)
    table.cost("ten times the pixels, for each pixel", "10 megapixels", large / 10, small)


def growth_with_files(table, inputs):
    counts = (200_000, 20_000)
    jobs = [["tensorize", inputs.tiny_files(count), "-o", OUT / "x.npy"] for count in counts]
    many, few = race(*(imgpre(*job) for job in jobs), rounds=3)
    table.cost("200,000 small files, for each file", "20,000 files", many / 10, few)
    many, few = (peak_megabytes(IMGPRE, "-qj2", *job) for job in jobs)
    each = (many - few) * 2**20 / (counts[0] - counts[1])
    path_length = len(str(jobs[0][1])) + len("/000/000000.jpg")
    table.fact("their memory", f"{each:.0f} bytes more a file, whose path has {path_length}")


def many_threads(table, inputs):
    """Only on a machine that has them. Each thread gets all the photos."""
    counts = [count for count in (4, 8, 16) if count <= len(os.sched_getaffinity(0))]
    if not counts:
        return
    job = [MAIN_JOB, *inputs.files * counts[-1], "-f", "raw", "-o"]
    for place, output in [("memory", os.devnull), ("a file", OUT / "x.raw")]:
        one, *times = race(*(imgpre(*job, output, jobs=count) for count in [1, *counts]), rounds=3)
        for count, time in zip(counts, times, strict=True):
            row = f"the main job to {place}, {count} threads"
            table.speed(row, "imgpre on one", time, one, 13 if count == 16 else None)


def other_jobs(table, inputs):
    table.section("Other jobs")
    jobs = [thumbnails, png_blur, huge_blur, one_photo, start_up, shared_photo, fast_decode]
    for job in [*jobs, growth_with_pixels, growth_with_files, many_threads]:
        if table.wants(job.__name__):
            job(table, inputs)
