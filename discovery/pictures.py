"""Turns an image file into the one upright RGB picture that pages, models and exports all use."""

import io

from PIL import Image, ImageOps


def decode(data: bytes, at_least: int | None = None) -> Image.Image:
    """The picture, upright and in RGB. With `at_least`, a large JPEG may be decoded smaller."""
    picture = Image.open(io.BytesIO(data))
    if at_least:
        picture.draft("RGB", (at_least, at_least))
    return ImageOps.exif_transpose(picture).convert("RGB")
