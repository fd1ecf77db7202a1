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

from interlingua.model.lanes import LANES, exp2, load, spread, store

Matrix = tuple[Any, int, int]
# Numba's reference counts would cost more than the arithmetic. These functions allocate nothing.
_inner = njit(_nrt=False, error_model="numpy")


@_inner
def _product(out: Matrix, a: Any, a_steps: tuple[int, int], b: Matrix, rows: int, inner: int, columns: int) -> None:
    """out = a @ b, four rows at a time. `a_steps` are the distances between a's rows and between its columns."""
    (written, out_start, out_step), (read, b_start, b_step), (row_step, column_step) = out, b, a_steps
    for r0 in range(0, rows, 4):
        r1, r2, r3 = min(r0 + 1, rows - 1), min(r0 + 2, rows - 1), min(r0 + 3, rows - 1)
        for column in range(0, columns, LANES):
            s0 = s1 = s2 = s3 = spread(0.0)
            for k in range(inner):
                numbers, at = load(read, b_start + k * b_step + column), k * column_step
                s0 = s0 + numbers * spread(a[np.uintp(at + r0 * row_step)])
                s1 = s1 + numbers * spread(a[np.uintp(at + r1 * row_step)])
                s2 = s2 + numbers * spread(a[np.uintp(at + r2 * row_step)])
                s3 = s3 + numbers * spread(a[np.uintp(at + r3 * row_step)])
            store(written, out_start + r0 * out_step + column, s0)
            store(written, out_start + r1 * out_step + column, s1)
            store(written, out_start + r2 * out_step + column, s2)
            store(written, out_start + r3 * out_step + column, s3)


@_inner
def _head(matrix: Matrix, row: int, column: int) -> Matrix:
    return matrix[0], matrix[1] + row * matrix[2] + column, matrix[2]


@_inner
def _copy(out: Any, matrix: Matrix, rows: int, depth: int) -> None:
    for row in range(rows):
        for column in range(0, depth, LANES):
            store(out, row * depth + column, load(matrix[0], matrix[1] + row * matrix[2] + column))


@_inner
def _match(
    out: Any, keyed: Matrix, queried: Matrix, sizes: tuple[int, int, int, int], copied: Any, turned: Any
) -> None:
    """out = keyed @ queried.T"""
    keys, queries, step, depth = sizes
    _copy(copied, queried, queries, depth)
    for column in range(depth):
        store(turned, (column + 1) * step - LANES, spread(0.0))
    for query in range(queries):
        for column in range(depth):
            turned[np.uintp(column * step + query)] = copied[np.uintp(query * depth + column)]
    _copy(copied, keyed, keys, depth)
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
