"""From files to vectors: our embedder against the stock transformers pipeline."""

import io

import numpy as np
import transformers
from PIL import Image

from benchmarks.harness import print_table, timed
from benchmarks.perception.photos import FULL_SIZE, SMALL, photos
from discovery.perception import defaults
from discovery.perception.embeddings import embed_images, unit

COUNT = 30
# The pipeline is timed at its default and in batches, and the faster counts.
STOCK_BATCHES = (1, 10)


def stock_pipeline(model):
    return transformers.pipeline(
        "image-feature-extraction",
        model=transformers.SiglipVisionModel.from_pretrained(model),
        image_processor=transformers.AutoImageProcessor.from_pretrained(model),
        pool=True,
        return_tensors=True,
    )


def compare(pipeline, images):
    def stock(batch, some=images):
        pictures = [Image.open(io.BytesIO(image)) for image in some]
        return unit(np.concatenate([it.numpy() for it in pipeline(pictures, batch_size=batch)]))

    stock(1, images[:2])
    embed_images(images[:5])
    runs = [timed(lambda batch=batch: stock(batch)) for batch in STOCK_BATCHES]
    theirs, expected = min(runs, key=lambda run: run[0])
    ours, vectors = timed(lambda: embed_images(images))
    rates = [f"{len(images) / seconds:.1f}" for seconds in (theirs, ours)]
    return [*rates, f"{theirs / ours:.1f}×", f"{(vectors * expected).sum(1).min():.4f}"]


def main():
    pipeline = stock_pipeline(defaults.IMAGE_EMBEDDER)
    print_table(
        ["Photos", "Stock, images/s", "Ours, images/s", "Ratio", "Lowest cosine"],
        [
            [name, *compare(pipeline, list(photos(archive, COUNT).values()))]
            for name, archive in [("128 px", SMALL), ("full size", FULL_SIZE)]
        ],
    )


if __name__ == "__main__":
    main()
