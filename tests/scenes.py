"""TIFFs of bands, as GDAL writes them."""

import io

import numpy as np

from handmade import tiff
from support import run

GRAY, RGB = 1, 2
EXTRA_SAMPLES, NO_DATA = 338, 42113
UNSPECIFIED, ASSOCIATED, UNASSOCIATED = 0, 1, 2


def scene(pixels, no_data=None, alpha=False, tags=None, photometric=GRAY, **layout):
    """The first band is tagged as gray, or the first three as RGB, and the rest as nothing."""
    extras = [UNSPECIFIED] * (np.atleast_3d(pixels).shape[2] - (3 if photometric == RGB else 1))
    own = {EXTRA_SAMPLES: extras[:-1] + [UNASSOCIATED] if alpha else extras} if extras else {}
    if no_data is not None:
        own[NO_DATA] = str(no_data).encode()
    return tiff(pixels, photometric, tags={**own, **(tags or {})}, **layout)


def through(chain, data, *options, **more):
    """The pixels that a chain makes of a file, and what it said."""
    result = run(*chain.split(), *options, "-f", "npy", stdin=data, **more)
    return np.load(io.BytesIO(result.stdout)), result.stderr
