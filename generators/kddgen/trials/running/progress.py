"""The progress bar of a series of runs."""

from typing import Never

from tqdm import tqdm


def progress_bar(total: int, unit: str, wanted: bool) -> "tqdm[Never]":
    """On stderr, and only on a terminal."""
    return tqdm(total=total, unit=unit, leave=False, miniters=0, disable=None if wanted else True)
