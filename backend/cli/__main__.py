"""`python -m backend.cli`, by which `serve` starts its children."""

from backend.cli.main import main

if __name__ == "__main__":
    main()
