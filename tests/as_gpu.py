"""CUDA's unpadded attention for the CPU, written plainly and with CUDA's own checks, so that its callers run in CI."""

from itertools import pairwise

import torch
from torch.nn import functional

LIBRARY = torch.library.Library("aten", "IMPL")


def plain(query, key, value, starts, key_starts, causal, scale):
    pieces = []
    for own, read in zip(pairwise(starts.tolist()), pairwise(key_starts.tolist()), strict=True):
        parts = query[0, slice(*own)], key[0, slice(*read)], value[0, slice(*read)]
        heads_first = (part.float().transpose(0, 1) for part in parts)
        pieces.append(functional.scaled_dot_product_attention(*heads_first, is_causal=bool(causal), scale=scale))
    return torch.cat(pieces, 1).transpose(0, 1)[None].to(query.dtype).contiguous()


def check(query, key, value, starts, key_starts, longest, key_longest):
    assert query.dtype == key.dtype == value.dtype
    assert len(starts) == len(key_starts) < 2**16
    for rows, own, most in ((query, starts, longest), (key, key_starts, key_longest), (value, key_starts, key_longest)):
        assert (own.dtype, len(rows), rows.stride(3)) == (torch.int32, 1, 1)
        assert rows.stride(1) % 8 == rows.stride(2) % 8 == rows.storage_offset() % 8 == 0
        assert own[-1] == rows.shape[1], "rows after the last sentence would stay unwritten"
        assert 0 < own.diff().min() <= own.diff().max() <= most <= rows.shape[1]


def forward(query, key, value, bias, starts, key_starts, longest, key_longest, rate, causal, sums, scale):
    check(query, key, value, starts, key_starts, longest, key_longest)
    sums, seed = torch.zeros(len(starts) - 1, query.shape[2], -(-longest // 32) * 32), torch.zeros(())
    return plain(query, key, value, starts, key_starts, causal, scale), sums, seed, seed.clone(), longest, key_longest


def backward(gradient, query, key, value, bias, out, starts, key_starts, longest, key_longest, *rest, **options):
    check(query, key, value, starts, key_starts, longest, key_longest)
    causal, pieces = rest[4], []
    for own, read in zip(pairwise(starts.tolist()), pairwise(key_starts.tolist()), strict=True):
        g, q, k, v = (
            x[0, slice(*rows)].float().transpose(0, 1)
            for x, rows in ((gradient, own), (query, own), (key, read), (value, read))
        )
        scores = q @ k.mT * options["scale"]
        weights = (scores + torch.full_like(scores, -torch.inf).triu(1) if causal else scores).softmax(-1)
        change = weights * (g @ v.mT - (g * (weights @ v)).sum(-1, keepdim=True)) * options["scale"]
        pieces.append((change @ k, change.mT @ q, weights.mT @ g))
    found = [torch.cat(own, 1).transpose(0, 1)[None].to(query.dtype).contiguous() for own in zip(*pieces, strict=True)]
    return *(torch.stack(found, 2).unbind(2) if options.get("shared_storage_dqdkdv") else found), torch.zeros(())


LIBRARY.impl("_efficient_attention_forward", forward, "CPU")
LIBRARY.impl("_efficient_attention_backward", backward, "CPU")
