#!/usr/bin/env python
"""The same program as the `blindspotter` command."""

from backend.cli.main import main

if __name__ == "__main__":
    main()
