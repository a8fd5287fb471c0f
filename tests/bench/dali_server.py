"""DALI's CPU pipelines, in DALI's own environment: one pass over the files for each line read.

dali_server.py JOB THREADS BATCH_SIZE OUTPUT FILE...
"""

import sys

import numpy as np
from nvidia.dali import fn, pipeline_def, types
from nvidia.dali.auto_aug.rand_augment import rand_augment

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


@pipeline_def
def imagenet(files):
    encoded, _ = fn.readers.file(files=files, pad_last_batch=True)
    images = fn.resize(fn.decoders.image(encoded), resize_shorter=256)
    scaling = {"mean": list(255 * MEAN), "std": list(255 * STD)}
    return fn.crop_mirror_normalize(images, crop=(224, 224), dtype=types.FLOAT, **scaling)


def random_crops(files):
    encoded, labels = fn.readers.file(files=files, shuffle_after_epoch=True)
    ranges = {"random_area": [0.08, 1], "random_aspect_ratio": [3 / 4, 4 / 3]}
    return fn.resize(fn.decoders.image_random_crop(encoded, **ranges), size=(224, 224)), labels


def flipped_floats(images):
    """DALI flips for nothing here, so that comes after any other step."""
    mirror = fn.random.coin_flip()
    return fn.crop_mirror_normalize(images, mirror=mirror, dtype=types.FLOAT, std=255)


@pipeline_def
def training(files):
    images, labels = random_crops(files)
    return flipped_floats(images), labels


@pipeline_def(enable_conditionals=True)
def augmented(files):
    images, labels = random_crops(files)
    images = rand_augment(images, n=2, m=9, shape=(224, 224), interp_type=types.INTERP_NN)
    return flipped_floats(images), labels


def main():
    job, threads, batch_size, output, *files = sys.argv[1:]
    batch_size = int(batch_size)
    # A pipeline that ran ahead would work during its rivals' turns.
    in_step = {"exec_async": False, "exec_pipelined": False, "prefetch_queue_depth": 1}
    define = {"imagenet": imagenet, "training": training, "augmented": augmented}[job]
    pipeline = define(
        files, batch_size=batch_size, num_threads=int(threads), device_id=None, **in_step
    )
    pipeline.build()
    print("ready", flush=True)
    for _ in sys.stdin:
        with open(output, "wb") as out:
            for done in range(0, len(files), batch_size):
                out.write(np.asarray(pipeline.run()[0].as_tensor())[: len(files) - done].data)
        print("done", flush=True)


if __name__ == "__main__":
    main()
