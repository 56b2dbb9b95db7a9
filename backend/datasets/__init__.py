"""Import: items, classifiers, predictions, labels and their stored arrays."""
