"""From a researcher's files to a dataset that is ready, or to nothing at all."""
