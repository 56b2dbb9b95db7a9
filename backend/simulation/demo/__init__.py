"""The demo's material: drawn rooms, and a network trained on them with two biases planted."""
