"""PDFium's functions applied to whole arrays, which costs a fraction of calling them one by one from Python."""

import ctypes
from collections import deque
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Matrix = tuple[float, float, float, float, float, float]
POINTER, INT = ctypes.c_void_p, ctypes.c_int


@cache
def function(name: str, result: Any, *arguments: Any) -> Any:
    """The same function, taking and giving handles as plain integers."""
    return ctypes.PYFUNCTYPE(result, *arguments)(address(getattr(pdfium, name)))


def address(handle: Any) -> int:
    return ctypes.cast(handle, POINTER).value or 0


def each(name: str, result: Any, handles: Iterable[int]) -> list[Any]:
    return list(map(function(name, result, POINTER), handles))


def each_index(name: str, result: Any, owner: int, indices: Iterable[int]) -> list[Any]:
    return list(map(function(name, result, POINTER, INT), repeat(owner), indices))


def outputs(name: str, handles: list[int], width: int, dtype: DTypeLike) -> NDArray[Any]:
    """A row for each handle, from a function that writes `width` values through as many pointers."""
    found = np.zeros((len(handles), width), dtype)
    deque(map(function(name, INT, *[POINTER] * (width + 1)), handles, *_cells(found, width)), 0)
    return found


def indexed_outputs(name: str, owner: int, indices: Any, width: int, dtype: DTypeLike, pointers: int = 1) -> Floats:
    """A row for each index, from a function that writes a structure, or `pointers` separate values."""
    found = np.zeros((len(indices), width), dtype)
    call = function(name, INT, POINTER, INT, *[POINTER] * pointers)
    deque(map(call, repeat(owner), indices, *_cells(found, pointers)), 0)
    return found.astype(np.float64)


def transform(points: Floats, matrix: Matrix) -> Floats:
    a, b, c, d, e, f = matrix
    x, y = points[:, 0], points[:, 1]
    return np.column_stack((a * x + c * y + e, b * x + d * y + f))


def transform_boxes(corners: Floats, matrix: Matrix) -> Floats:
    """Rows of left, top, right and bottom, from rows of two opposite corners."""
    one, other = transform(corners[:, :2], matrix), transform(corners[:, 2:], matrix)
    return np.hstack((np.minimum(one, other), np.maximum(one, other)))


def _cells(array: NDArray[Any], columns: int) -> list[range]:
    start, step = array.ctypes.data, array.shape[1] * array.itemsize
    return [range(start + column * array.itemsize, start + array.nbytes, step) for column in range(columns)]
