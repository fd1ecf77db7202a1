"""Attention on the CPU, one sentence and head at a time, so that nothing is padded and all stays in the cache.

A `Matrix` is a flat array, the index of its first number, and the distance between its rows. Attention weights are
kept as [keys, queries], so that a softmax needs no sum across lanes.
"""

import math
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
import torch
from numba import njit, prange
from torch import Tensor

from interlingua.model.lanes import LANES, exp2, load, prefetch, spread, store, transpose_square

Matrix = tuple[Any, int, int]
# Numba's reference counts would cost more than the arithmetic. These functions allocate nothing.
_inner = njit(_nrt=False, error_model="numpy", forceinline=True)


@_inner
def _product(out: Matrix, a: Any, a_steps: tuple[int, int], b: Matrix, rows: int, inner: int, columns: int) -> None:
    """out = a @ b, in tiles of four rows. `a_steps` are the distances between a's rows and between its columns."""
    (read, b_start, b_step), (row_step, column_step), zero = b, a_steps, spread(0.0)
    for row in range(0, rows, 4):
        four = row, min(row + 1, rows - 1), min(row + 2, rows - 1), min(row + 3, rows - 1)
        for column in range(0, columns, 2 * LANES):
            left = right = zero, zero, zero, zero
            wide = column + LANES < columns  # eight sums hide the wait for each one's last addition
            for k in range(inner):
                factors = _four(a, k * column_step, four, row_step)
                left = _added(left, factors, load(read, b_start + k * b_step + column))
                if wide:
                    right = _added(right, factors, load(read, b_start + k * b_step + column + LANES))
            _store_four(out, four, column, left)
            if wide:
                _store_four(out, four, column + LANES, right)


@_inner
def _four(a: Any, start: int, rows: Any, step: int) -> Any:
    """Unsigned indices spare numba's test for negative ones."""
    return (
        spread(a[np.uintp(start + rows[0] * step)]),
        spread(a[np.uintp(start + rows[1] * step)]),
        spread(a[np.uintp(start + rows[2] * step)]),
        spread(a[np.uintp(start + rows[3] * step)]),
    )


@_inner
def _added(sums: Any, factors: Any, b: Any) -> Any:
    return sums[0] + factors[0] * b, sums[1] + factors[1] * b, sums[2] + factors[2] * b, sums[3] + factors[3] * b


@_inner
def _store_four(out: Matrix, rows: Any, column: int, sums: Any) -> None:
    for n in range(4):
        store(out[0], out[1] + rows[n] * out[2] + column, sums[n])


@_inner
def _head(matrix: Matrix, row: int, column: int) -> Matrix:
    return matrix[0], matrix[1] + row * matrix[2] + column, matrix[2]


@_inner
def _fetch(matrix: Matrix, rows: int, depth: int) -> None:
    """The processor does not foresee that the next sentence is read head by head."""
    for row in range(rows):
        for column in range(0, depth, 2 * LANES):
            prefetch(matrix[0], _head(matrix, row, column)[1])


@_inner
def _match(
    out: Any, keyed: Matrix, queried: Matrix, sizes: tuple[int, int, int, int], copied: Any, turned: Any
) -> None:
    """out = keyed @ queried.T"""
    keys, queries, step, depth = sizes
    for first in range(0, step, LANES):
        for column in range(0, depth, LANES):
            for n in range(LANES):
                store(copied, n * LANES, load(queried[0], _head(queried, min(first + n, queries - 1), column)[1]))
            transpose_square(turned, column * step + first, step, copied)
    for key in range(keys):
        for column in range(0, depth, LANES):
            store(copied, key * depth + column, load(keyed[0], _head(keyed, key, column)[1]))
    _product((out, 0, step), copied, (depth, 1), (turned, 0, step), keys, depth, step)


@_inner
def _softmax(scores: Any, keys: int, step: int, scale: float, causal: bool) -> None:
    for key in range(keys if causal else 0):
        for query in range(key):
            scores[np.uintp(key * step + query)] = -np.inf
    for first in range(0, step, LANES):
        highest, total = spread(-np.inf), spread(0.0)
        for at in range(first, keys * step, step):
            highest = max(highest, load(scores, at))
        for at in range(first, keys * step, step):
            weight = exp2((load(scores, at) - highest) * spread(scale / math.log(2)))
            store(scores, at, weight)
            total = total + weight
        share = spread(1.0) / total
        for at in range(first, keys * step, step):
            store(scores, at, load(scores, at) * share)


@_inner
def _softmax_backward(gradient: Any, weights: Any, keys: int, step: int, scale: float) -> None:
    for first in range(0, step, LANES):
        mean = spread(0.0)
        for at in range(first, keys * step, step):
            mean = mean + load(weights, at) * load(gradient, at)
        for at in range(first, keys * step, step):
            store(gradient, at, load(weights, at) * (load(gradient, at) - mean) * spread(scale))


@_inner
def _sentences(matrices: Any, offsets: Any, first: int, stride: int, settings: Any, scratch: Any) -> None:
    query, key, value, out, query_gradient, key_gradient, value_gradient = matrices
    (heads, depth, scale, causal, backward), (weights, gradient, copied, turned) = settings, scratch
    for sentence in range(first, len(offsets[0]) - 2, stride):  # the last one is filler
        row, key_row = offsets[0][sentence], offsets[1][sentence]
        queries, keys = offsets[0][sentence + 1] - row, offsets[1][sentence + 1] - key_row
        step = -(-queries // LANES) * LANES
        sizes = keys, queries, step, depth
        for column in range(0, heads * depth, depth):
            q, k, v = _head(query, row, column), _head(key, key_row, column), _head(value, key_row, column)
            o = _head(out, row, column)
            for n in range(7 if backward else 4):
                first_row, count = (key_row, keys) if n in (1, 2, 5, 6) else (row, queries)
                _fetch(_head(matrices[n], first_row + count, column), count, depth)
            _match(weights, k, q, sizes, copied, turned)
            _softmax(weights, keys, step, scale, causal)
            if not backward:
                _product(o, weights, (1, step), v, queries, keys, depth)
                continue
            _match(gradient, v, o, sizes, copied, turned)
            _softmax_backward(gradient, weights, keys, step, scale)
            _product(_head(value_gradient, key_row, column), weights, (step, 1), o, keys, queries, depth)
            _product(_head(key_gradient, key_row, column), gradient, (step, 1), q, keys, queries, depth)
            _product(_head(query_gradient, row, column), gradient, (1, step), k, queries, keys, depth)


@njit(parallel=True, cache=True, nogil=True)
def _in_threads(arrays: Any, places: Any, offsets: Any, key_offsets: Any, settings: Any, scratch: Any) -> None:
    for thread in prange(len(scratch)):
        _one_thread(arrays, places, (offsets, key_offsets), np.intp(thread), settings, scratch)


@njit
def _one_thread(a: Any, p: Any, offsets: Any, thread: int, settings: Any, scratch: Any) -> None:
    matrices = (
        (a[0], 0, p[0]), (a[1], 0, p[1]), (a[2], 0, p[2]), (a[3], 0, p[3]),
        (a[4], 0, p[4]), (a[5], 0, p[5]), (a[6], 0, p[6]),
    )  # fmt: skip
    own = scratch[thread]
    _sentences(matrices, offsets, thread, len(scratch), settings, (own[0], own[1], own[2], own[3]))


def run(tensors: Sequence[Tensor], offsets: Sequence[Tensor], longest: int, scale: float, causal: bool) -> None:
    """`tensors` are [rows, heads, depth]: query, key, value and the output to write; or the first three, the
    output's gradient, and their own gradients to write. Filler rows are left as they are."""
    _, heads, depth = tensors[0].shape
    backward, threads = len(tensors) > 4, torch.get_num_threads()
    tensors = [*tensors, *tensors][:7]  # one compiled signature for both ways
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    if torch.get_num_threads() != threads:  # numba's start resets the OpenMP pool that the two share
        torch.set_num_threads(threads)
    _in_threads(
        tuple(map(_flat, tensors)),
        tuple(tensor.stride(0) for tensor in tensors),
        *(own.numpy() for own in offsets),
        (heads, depth, scale, causal, backward),
        torch.empty(threads, 4, longest * max(longest, depth)).numpy(),
    )


def _flat(tensor: Tensor) -> np.ndarray:
    flat = tensor.detach().as_strided([(len(tensor) - 1) * tensor.stride(0) + tensor[0].numel()], [1])
    return (flat if flat.dtype == torch.float32 else flat.view(torch.int16)).numpy()
