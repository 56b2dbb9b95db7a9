"""A made-up study, for measuring the servers rather than the search."""

import csv
from dataclasses import dataclass

import httpx
import numpy as np

from benchmarks.deployment.program import eventually

CLASSES = ["bathroom", "bedroom", "kitchen", "living room", "office"]
ERROR_SHARE = 0.2


def write_texts(folder, count, dimensions=64):
    """Texts that name their true class. Returns the arguments of `import` after the name."""
    random = np.random.default_rng(0)
    truth = random.integers(len(CLASSES), size=count)
    centres = random.normal(size=(len(CLASSES), dimensions)).astype(np.float32)
    vectors = centres[truth] + 2 * random.standard_normal((count, dimensions), np.float32)
    wrong = vectors[:, 0] > np.quantile(vectors[:, 0], 1 - ERROR_SHARE)
    predicted, confidence = (truth + wrong) % len(CLASSES), random.uniform(0.66, 1, count).round(4)
    with (folder / "texts.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "prediction", "confidence", "label"])
        writer.writerows(
            (at, f"Listing {at} shows a {CLASSES[label]}", CLASSES[said], sure, CLASSES[label])
            for at, (label, said, sure) in enumerate(zip(truth, predicted, confidence, strict=True))
        )
    np.savez(folder / "vectors.npz", ids=np.arange(count), vectors=vectors)
    return folder / "texts.csv", "--embeddings", folder / "vectors.npz"


def true_class(text):
    return text.rpartition(" shows a ")[2]


@dataclass(frozen=True)
class Study:
    api: httpx.Client
    campaign: int
    link: str

    def read(self, address=""):
        return self.api.get(f"campaigns/{self.campaign}/{address}").raise_for_status().json()


def launch(program, url, budget, **settings):
    """Launches Find on the first dataset over the API, and waits until it is open."""
    headers = {"Authorization": f"Bearer {program.run('api-token').strip()}"}
    api = httpx.Client(base_url=f"{url}/api/v1/", headers=headers, timeout=120, trust_env=False)
    plan = {"search": {"budget": budget}, "second_opinion": "none", "explain": False, **settings}
    campaign = (
        api.post("campaigns/", json={"dataset": 1, "settings": plan}).raise_for_status().json()
    )
    study = Study(api, campaign["id"], campaign["entry_link"])
    eventually(lambda: study.read()["stage"] == "find", 600)
    return study
