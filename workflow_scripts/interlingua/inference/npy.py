"""Writing a .npy file whose row count is known only at the end."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.lib.format import write_array_header_1_0


def write_rows(path: Path, blocks: Iterable[np.ndarray], width: int) -> None:
    """numpy pads the header so that the first dimension can grow in place."""
    header = {"descr": "<f4", "fortran_order": False}
    rows = 0
    with path.open("wb") as file:
        write_array_header_1_0(file, {**header, "shape": (rows, width)})
        for block in blocks:
            file.write(block.astype("<f4").tobytes())
            rows += len(block)
        file.seek(0)
        write_array_header_1_0(file, {**header, "shape": (rows, width)})
