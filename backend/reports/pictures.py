"""Small pictures of items, plain or under their heat maps."""

import io

from PIL import Image

from annotation.pages import renditions
from backend.campaigns import artefacts
from backend.campaigns.models import Campaign
from backend.datasets.models import Dataset, Item

CONTENT_TYPE = "image/webp"
SIDE = 320
HEAT_STRENGTH = 0.55


def thumbnail(dataset: Dataset, item: Item, heat_map: str = "") -> bytes:
    picture = renditions.stored_picture(dataset.picture_name(item.digest), SIDE)
    if heat_map:
        heat = renditions.stored_heat_map(heat_map).resize(picture.size)
        picture = Image.blend(picture.convert("L").convert("RGB"), heat, HEAT_STRENGTH)
    # A fraction of a JPEG's size, which matters in a report that carries its pictures.
    encoded = io.BytesIO()
    picture.save(encoded, "WEBP", quality=75)
    return encoded.getvalue()


def pool_picture(campaign: Campaign, position: int, heat: bool) -> bytes | None:
    """None unless the campaign has that picture: sharing one does not share its whole dataset."""
    dataset, pool = campaign.dataset, artefacts.read(campaign, artefacts.POOL)
    if dataset.kind != Dataset.Kind.IMAGES or pool is None or not 0 <= position < dataset.size:
        return None
    if position not in pool.arrays["positions"]:
        return None
    heat_map = ""
    if heat:
        depicted = campaign.representatives.filter(position=position).exclude(heat_map="")
        heat_map = depicted.values_list("heat_map", flat=True).first() or ""
        if not heat_map:
            return None
    return thumbnail(dataset, dataset.items.get(position=position), heat_map)
