"""Pictures as participants get them: upright, no larger than a screen, and without metadata."""

import base64
import io
from functools import lru_cache

import numpy as np
from django.core.files.storage import default_storage
from PIL import Image

from discovery.pictures import decode

LONGEST_SIDE = 1280
# Heat maps are smooth, so the browser can enlarge them without loss.
HEAT_SIDE = 256
# A small picture is shown enlarged, and its compression artefacts with it.
SMALL_SIDE = 512
# Everyone who is asked about an item sees it within minutes, so a short memory is enough.
REMEMBERED = 128

# Evenly spaced samples of "inferno" (Smith and van der Walt, CC0), whose lightness rises steadily.
_INFERNO = "000004 160b39 420a68 6a176e 932667 bc3754 dd513a f37819 fca50a f6d746 fcffa4"
_STOPS = np.frombuffer(bytes.fromhex(_INFERNO), np.uint8).reshape(-1, 3)
_PALETTE = np.stack(
    [np.interp(range(256), np.linspace(0, 255, len(_STOPS)), channel) for channel in _STOPS.T], 1
).round()


def jpeg(file: bytes, side: int = LONGEST_SIDE) -> bytes:
    """Any readable image file as a fresh JPEG. Raises InputError."""
    picture = decode(file, side)
    picture.thumbnail((side, side))
    encoded = io.BytesIO()
    if max(picture.size) <= SMALL_SIDE:
        picture.save(encoded, "JPEG", quality=95, subsampling=0)
    else:
        picture.save(encoded, "JPEG", quality=82)
    return encoded.getvalue()


def coloured(heat: Image.Image) -> Image.Image:
    """A grey heat map in colour, as a palette picture."""
    picture = Image.frombytes("P", heat.size, heat.convert("L").tobytes())
    picture.putpalette(_PALETTE.astype(np.uint8).tobytes())
    return picture


def heat_png(heat: Image.Image) -> bytes:
    small = heat.copy()
    small.thumbnail((HEAT_SIDE, HEAT_SIDE))
    encoded = io.BytesIO()
    coloured(small).save(encoded, "PNG")
    return encoded.getvalue()


@lru_cache(REMEMBERED)
def stored_picture(name: str) -> bytes:
    """Stored files are never rewritten under one name, so the name identifies the result."""
    return jpeg(_read(name))


@lru_cache(REMEMBERED)
def stored_heat_map(name: str) -> bytes:
    return heat_png(decode(_read(name)))


def data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _read(name: str) -> bytes:
    with default_storage.open(name) as file:
        content: bytes = file.read()
    return content
