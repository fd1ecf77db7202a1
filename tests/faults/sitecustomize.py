"""Loaded into a trainer's process through PYTHONPATH, to slow the real code down or kill it in a save."""

import json
import os
import signal
import sys
import time
from pathlib import Path

if "step" in sys.orig_argv and any("settings/train." in word for word in sys.orig_argv):
    with Path("cards.txt").open("a") as cards:
        print(os.environ.get("SLURM_NODEID"), os.environ.get("SLURM_GPUS_ON_NODE"), file=cards)

    from interlingua.training import state, update

    real_update, real_save = update.Trainer.update, state.save_file

    def slow_update(self, passes, number, *rest):
        time.sleep(float(os.environ.get("FAULT_SLEEP", 0)))
        result = real_update(self, passes, number, *rest)
        with Path("updates.txt").open("a") as journal:
            print(os.getpid(), number, file=journal)
        return result

    def dying_save(tensors, path, header):
        real_save(tensors, path, header)
        saved = json.loads(header.get("progress", "{}")).get("update")
        if str(saved) == os.environ.get("FAULT_KILL_IN_SAVE") and not Path("killed").exists():
            Path("killed").touch()
            os.truncate(path, Path(path).stat().st_size // 2)
            os.kill(os.getpid(), signal.SIGKILL)

    update.Trainer.update, state.save_file = slow_update, dying_save
