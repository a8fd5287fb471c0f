"""A model's image processor, which batches as transformers does."""

import os
import shlex
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from ._arrays import Array
from ._errors import ArgumentError, DataError
from ._library import check_threads
from ._memory import Recycler
from ._named import Named
from ._sources import Input, Path, Source, as_input
from ._worker import ParsedChain

Images = Source | Sequence[Source] | Sequence[Sequence[Source]]
T = TypeVar("T")

# A row of their batch is a prompt, whose images lie along the second axis.
_CLASSES_OF_PROMPTS = {"Idefics3", "Mllama", "SmolVLM"}


class Inputs(Named):
    """A model's arguments by name, which are attributes too."""

    def to(self, *args: Any, **kwargs: Any) -> "Inputs":
        """As Tensor.to, for return_tensors="pt". A dtype is only for the floats."""

        def moved(tensor: Any) -> Any:
            if isinstance(tensor, np.ndarray):
                raise ArgumentError('to() needs return_tensors="pt"')
            if tensor.is_floating_point():
                return tensor.to(*args, **kwargs)
            return tensor.to(tensor.new_empty(0).to(*args, **kwargs).device)

        return Inputs({name: moved(tensor) for name, tensor in self.items()})


@dataclass
class _Array:
    name: str
    shape: tuple[int, ...]
    dtype: int
    is_ragged: bool


@dataclass
class _Image:
    input: Input
    name: str | None
    prompt: int
    arrays: list[_Array] = field(default_factory=list)
    places: list[Array] = field(default_factory=list)  # of those, in the batch
    warnings: list[str] = field(default_factory=list)


class Processor:
    """The image processor of a model's folder or config. Threads may share it, and it pickles.

    `options` are more of tensorize's, such as "--dtype f16".
    """

    def __init__(
        self,
        model: Path,
        *,
        backend: Literal["pillow", "torchvision"] | None = None,
        threads: int = 1,
        options: str = "",
    ) -> None:
        self._model = os.path.abspath(model)
        self._settings = {"backend": backend, "threads": threads, "options": options}
        self._threads = check_threads(threads)
        words = ["tensorize", "--hf-config", self._model]
        words += ["--hf-backend", backend] if backend else []
        self._chain = ParsedChain(f"{shlex.join(words)} {options}")
        self._class = os.fsdecode(self._chain.info.model_class)
        self._memory = Recycler()

    def __getstate__(self) -> tuple[str, dict[str, Any]]:
        return self._model, self._settings

    def __setstate__(self, state: tuple[str, dict[str, Any]]) -> None:
        Processor.__init__(self, state[0], **state[1])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._model!r})"

    @property
    def recipe(self) -> str:
        """The steps that the config stands for."""
        return os.fsdecode(self._chain.info.recipe)

    def __call__(self, images: Images, return_tensors: Literal["np", "pt"] | None = None) -> Inputs:
        """A batch of one image, of a list, or of a list of images for each prompt."""
        if return_tensors not in (None, "np", "pt"):
            raise ArgumentError(f'return_tensors is "np" or "pt", not {return_tensors!r}')
        prompts = self._as_prompts(images)
        listed = self._list(prompts)
        batch = self._run(listed, len(prompts))
        if return_tensors == "pt":
            from .torch import _to_tensor

            for array in listed[0].arrays:
                batch[array.name] = _to_tensor(batch[array.name], array.dtype)
        return batch

    def _as_prompts(self, images: Any) -> Sequence[Sequence[Source]]:
        if getattr(images, "ndim", None) == 4:
            images = list(images)
        if not isinstance(images, list | tuple):
            return [[images]]
        if not all(isinstance(prompt, list | tuple) for prompt in images):
            return [images]
        if self._class == "LlavaOnevision" and any(len(prompt) > 1 for prompt in images):
            raise ArgumentError("LlavaOnevision's rule for several images a prompt is not known")
        return images

    def _list(self, prompts: Sequence[Sequence[Source]]) -> list[_Image]:
        sources = [(index, source) for index, prompt in enumerate(prompts) for source in prompt]
        if not sources:
            raise ArgumentError("there are no images")
        images = []
        for index, (prompt, source) in enumerate(sources):
            opened = as_input(source, self._chain.info.is_mask)
            name = opened.path or (f"image {index}" if len(sources) > 1 else None)
            images.append(_Image(opened, name, prompt))
        return images

    def _run(self, images: list[_Image], prompt_count: int) -> Inputs:
        """Reads every header first, so that each image is written straight into the batch."""
        threads = max(self._threads // len(images), 1)

        def describe(image: _Image) -> None:
            image.input = image.input.repeatable()
            with self._chain.worker(threads, image.name) as worker:
                worker.open(self._chain.handle, image.input)
                image.arrays = [
                    _Array(_their_name(a.name.decode()), a.sizes, a.dtype, a.is_ragged)
                    for a in worker.arrays
                ]

        def fill(image: _Image) -> None:
            with self._chain.worker(threads, image.name) as worker:
                worker.open(self._chain.handle, image.input)
                if [a.sizes for a in worker.arrays] != [a.shape for a in image.arrays]:
                    raise DataError("it changed while it was being read")
                outputs = [
                    place if place.flags.c_contiguous else self._memory.empty(a.shape, a.dtype)
                    for place, a in zip(image.places, image.arrays, strict=True)
                ]
                image.warnings = worker.run(outputs)
            for place, out in zip(image.places, outputs, strict=True):
                if out is not place:
                    place[...] = out

        self._for_each(describe, images)
        batch = Inputs()
        for index, array in enumerate(images[0].arrays):
            batch[array.name] = self._make_room(images, index, prompt_count)
        self._for_each(fill, images)
        for image in images:
            self._chain.warn(image.warnings, image.name)
        return batch

    def _for_each(self, task: Callable[[T], None], items: Sequence[T]) -> None:
        threads = min(self._threads, len(items))
        if threads == 1:
            for item in items:
                task(item)
            return
        # No thread outlives the call, so a fork loses none.
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(task, items))

    def _make_room(self, images: list[_Image], index: int, prompt_count: int) -> Array:
        """The batch's array of that index. Each image is given its place in it."""
        first = images[0].arrays[index]
        has_prompts = self._class in _CLASSES_OF_PROMPTS
        ends = [0] * prompt_count
        places = []
        for image in images:
            shape = image.arrays[index].shape
            if has_prompts:
                starts = [image.prompt, ends[image.prompt]]
                ends[image.prompt] += shape[1]
            else:
                starts = [ends[0]]
                ends[0] += shape[0]
            if shape[len(starts) :] != first.shape[len(starts) :] and not first.is_ragged:
                raise DataError(
                    f"{image.name}: its {first.name} are {shape}, but the first image's are "
                    f"{first.shape}, and this model does not pad; pass the images one by one"
                )
            starts += [0] * (len(shape) - len(starts))
            places.append(tuple(map(slice, starts, np.add(starts, shape).tolist())))

        sizes = [max(span.stop for span in axis) for axis in zip(*places, strict=True)]
        if has_prompts:
            sizes[0] = prompt_count
        whole = self._memory.empty(sizes, first.dtype)
        for image, place in zip(images, places, strict=True):
            image.places.append(whole[place])
        if sum(image.places[index].size for image in images) < whole.size:
            whole.fill(0)
            if first.name == "aspect_ratio_mask":  # to Mllama, no image is one blank tile
                whole[..., 0] = 1
        return whole


def _their_name(name: str) -> str:
    return "pixel_values" if name == "images" else name
