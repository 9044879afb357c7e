"""What one run of `windvane retrain` works from."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Recipe(NamedTuple):
    data: Path
    cache: Path
    """Keeps word vectors, checkpoints and the teachers' answers."""
    seed: int = 0
    effort: float = 1
    """Up to 1, it scales the teacher's questions. Its root scales all passes over the data."""
    validate: bool = False
    """Holds out more of the labelled rows."""
    progress: Callable[[str], None] = print
