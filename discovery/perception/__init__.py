"""Runs neural networks on items: the only package that imports torch."""
