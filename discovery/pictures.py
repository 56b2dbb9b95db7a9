"""Turns an image file into an upright RGB picture: as people see it, or as a classifier gets it."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from discovery.arrays import Floats
from discovery.errors import InputError

MAX_PIXELS = 120_000_000
# Pillow's own guard also covers the tiles and frames inside a file.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# How far a picture of floats may stray beyond 0 and 1.
OVERSHOOT = 0.25

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".tif", ".tiff", ".avif"}
    | {".heic", ".heif", ".gif", ".bmp", ".ppm", ".pgm", ".pbm", ".pnm"}
)
# Pillow knows many more, and runs an outside program for some of them.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF", "BMP", "PPM")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")

# What sets a picture upright, by its EXIF orientation.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class OffScaleError(InputError):
    """`data` is the picture's file, by which a caller can tell which item it is."""

    def __init__(self, message: str, data: bytes) -> None:
        super().__init__(message)
        self.data = data


class Shape(NamedTuple):
    """A picture's upright size, and the EXIF orientation of its stored pixels."""

    width: int
    height: int
    orientation: int = 1


def decode(data: bytes, at_least: int | None = None) -> Image.Image:
    """The picture, upright and in sRGB. With `at_least`, a large JPEG may be decoded smaller.

    Transparency is laid over white, and an animation gives its first frame.
    """
    return _upright(data, _in_srgb, at_least)


def decode_for_classifier(data: bytes) -> Image.Image:
    """The picture, upright, as Pillow's `convert("RGB")` gives it, which models' libraries use.

    Deep grey, which that would clip to white, is put on one scale whatever the picture holds.
    """
    return _upright(data, partial(_in_plain_rgb, data))


def is_dark_deep_grey(data: bytes) -> bool:
    """Whether the classifier gets the picture dark, where people see it stretched."""
    with _opened(data) as picture:
        return _is_deep(picture) and _visible_range(picture)[1] < _white(picture) / 4


def _upright(
    data: bytes, in_rgb: Callable[[Image.Image], Image.Image], at_least: int | None = None
) -> Image.Image:
    with _opened(data) as picture:
        if at_least:
            picture.draft("RGB", (at_least, at_least))
        picture.load()
        turn = _TURNS.get(_orientation(picture))
        upright = in_rgb(picture)
    if turn is not None:
        upright = upright.transpose(turn)
    # Saving the picture must not write back an orientation or a profile that is already applied.
    upright.info = {}
    return upright


def measure(data: bytes) -> Shape:
    """Checks, more cheaply than `decode`, that the whole file decodes."""
    with _opened(data) as picture:
        full_size = picture.size
        reduced = picture.draft("L", (1, 1))
        picture.load()
        width, height = full_size if reduced else picture.size
        orientation = _orientation(picture)
    if orientation >= 5:
        width, height = height, width
    return Shape(width, height, orientation)


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    too_large = f"it has more than {MAX_PIXELS:,} pixels, the limit for one picture"
    is_heic = data[4:8] == b"ftyp" and data[8:12] in _HEIC_BRANDS
    formats = (*_FORMATS, "HEIF") if is_heic and _heic_installed() else _FORMATS
    try:
        picture = Image.open(io.BytesIO(data), formats=formats)
        if picture.width * picture.height > MAX_PIXELS:
            raise InputError(too_large)
        yield picture
    except (InputError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        if is_heic and not _heic_installed():
            raise InputError(
                "HEIC pictures need the optional extra `heic`: pip install pillow-heif"
            ) from None
        raise InputError(
            "it is not a JPEG, PNG, WebP, TIFF, AVIF, HEIC, GIF, BMP or PPM picture "
            "of a kind that can be read"
        ) from None
    except Exception as error:  # Each decoder has its own exceptions for a damaged file.
        raise InputError(f"the picture is damaged or cut short ({error})") from error


@cache
def _heic_installed() -> bool:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        return False
    register_heif_opener(thumbnails=False)
    return True


def _orientation(picture: Image.Image) -> int:
    """Ask after loading: the TIFF and HEIC decoders turn the pixels themselves and drop the tag."""
    orientation = picture.getexif().get(ExifTags.Base.Orientation)
    return int(orientation) if orientation in _TURNS else 1


def _in_plain_rgb(data: bytes, picture: Image.Image) -> Image.Image:
    if _is_deep(picture):
        values, white = _deep_values(picture), _white(picture)
        low, high = float(values.min()), float(values.max())
        # Resampling overshoots a little, and leaves that in a picture of floats.
        slack = OVERSHOOT if picture.mode == "F" else 0
        if low < -slack or high > white + slack:
            raise OffScaleError(
                f"The picture has grey values from {low:g} to {high:g}, beyond the scale from 0 to "
                f"{white:g}, so what the model should get is unknown. Convert such pictures to 8 "
                "bits as you did in training, or give predictions in place of the model.",
                data,
            )
        picture = _in_eight_bits(picture, 0, white)
    # The transparency is dropped either way, but Pillow warns unless it is told so.
    picture.info.pop("transparency", None)
    return picture.convert("RGB")


def _in_srgb(picture: Image.Image) -> Image.Image:
    profile = picture.info.get("icc_profile")
    if _is_deep(picture):
        picture = _in_eight_bits(picture, *_visible_range(picture))
    alpha = None
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        alpha = picture.getchannel("A")
    if picture.mode not in ("RGB", "CMYK"):
        picture = picture.convert("RGB")
    if profile and (transform := _to_srgb(profile, picture.mode)):
        picture = transform.apply(picture)
    picture = picture.convert("RGB")
    if alpha is None:
        return picture
    return Image.composite(picture, Image.new("RGB", picture.size, "white"), alpha)


def _is_deep(picture: Image.Image) -> bool:
    return picture.mode.startswith(("I", "F"))


def _white(picture: Image.Image) -> float:
    return 1.0 if picture.mode == "F" else 65535.0


def _deep_values(picture: Image.Image) -> Floats:
    return np.nan_to_num(np.array(picture, dtype=np.float32), copy=False, posinf=0, neginf=0)


def _visible_range(picture: Image.Image) -> tuple[float, float]:
    """The values of deep grey to show to people as black and as white."""
    values, white = _deep_values(picture), _white(picture)
    low, high = float(values.min()), float(values.max())
    # Instruments put 10 to 14 bits in a 16-bit file, which at full scale would look black.
    return (0, white) if low == high or (low >= 0 and white / 4 <= high <= white) else (low, high)


def _in_eight_bits(picture: Image.Image, low: float, high: float) -> Image.Image:
    values = _deep_values(picture)
    values -= low
    values *= 255 / (high - low)
    return Image.fromarray(values.round().clip(0, 255).astype(np.uint8))


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for sRGB itself, and for a broken or mismatched profile, which viewers ignore too."""
    with suppress(OSError, ImageCms.PyCMSError):
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" not in (source.profile.profile_description or ""):
            return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    return None
