"""`python -m footfall`."""

from .batch.cli import run

run()
