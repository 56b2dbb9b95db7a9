from backend.datasets.readers.options import ReadingOptions
from backend.datasets.readers.understanding import Reading


def told(**options):
    return Reading(ReadingOptions(**options))
