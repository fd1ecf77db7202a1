"""Trials on the GPU for `interlingua doctor`. Each runs in a process of its own, since it may crash or hang."""

import os
import sys

import torch
from torch import distributed


def compile_a_kernel() -> None:
    values = torch.arange(8.0, device="cuda")
    torch.testing.assert_close(torch.compile(lambda x: x.sin() + 1, fullgraph=True)(values), values.sin() + 1)


def sum_over_cards() -> None:
    torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl")
    total = torch.ones(1, device="cuda")
    distributed.all_reduce(total)
    assert total.item() == distributed.get_world_size()
    distributed.destroy_process_group()


if __name__ == "__main__":
    {"compile": compile_a_kernel, "nccl": sum_over_cards}[sys.argv[1]]()
