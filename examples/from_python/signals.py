"""Calls Brook on NumPy arrays, which on the CPU are not copied.

freshet build signals.br --api c -o libsignals.so
python3 signals.py ./libsignals.so
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

library = ctypes.CDLL(sys.argv[1])
library.freshet_last_error.restype = ctypes.c_char_p


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(library.freshet_last_error().decode())


@contextmanager
def wrapped(array: NDArray[np.generic]) -> Iterator[ctypes.c_void_p]:
    if not array.flags.c_contiguous:
        raise ValueError("a stream's elements must be in row-major order, with no gaps")
    stream = ctypes.c_void_p()
    extents = (ctypes.c_int64 * array.ndim)(*array.shape)
    size = ctypes.c_size_t(array.itemsize)
    data = ctypes.c_void_p(array.ctypes.data)
    check(library.freshet_stream_wrap(data, size, array.ndim, extents, ctypes.byref(stream)))
    try:
        yield stream
        check(library.freshet_finish())
    finally:
        library.freshet_stream_release(stream)


def normalise(signal: NDArray[np.generic]) -> float:
    length = ctypes.c_float()
    with wrapped(signal) as stream:
        check(library.signals_br_normalise(stream, stream, ctypes.byref(length)))
    return length.value


samples = np.array([[2, 2], [2, 2]], dtype=np.float32)
print(normalise(samples), samples.tolist())
try:
    normalise(samples.astype(np.float64))
except RuntimeError as error:
    print(error)
