"""Load, faults and scale, on real servers that are started here and listen on loopback."""
