"""Starting small jobs from a process that has the libraries loaded. Importing them takes longer than most jobs do.

A job's own command hands its arguments, environment and output to that process, which forks, and waits for the status.
So Snakemake sees the usual command, and the job ends if that is killed. Every job imports this, so it imports little.
"""

import json
import os
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

VARIABLE = "INTERLINGUA_WARM"  # the socket's path
FEWEST_JOBS = 20
# Libraries read these as they load. With its default threads, numba ends any process that was forked.
FORKABLE = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")}
FORKABLE["NUMBA_THREADING_LAYER"] = "workqueue"
LIBRARIES = ("interlingua.cli", "interlingua.experiment", "interlingua.workflow.runner", "pandas", "torch")
FURTHER_LIBRARIES = {
    "figure": ("matplotlib.figure", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"),
    "score_bleu": ("sacrebleu", "sacremoses"),
    "score_layers": ("sklearn.linear_model",),
    "score_gender": ("sklearn.svm",),
    "score_xnli": ("torch._dynamo",),
    "tag_references": ("stanza",),
    "project": ("umap",),
}


def start(rules: Sequence[str]) -> None:
    """For a run with jobs of these rules. The process ends with this one."""
    import subprocess
    import tempfile

    if len(rules) < FEWEST_JOBS or sys.platform != "linux":  # elsewhere, torch does not survive a fork
        return
    libraries = [*LIBRARIES, *(name for rule, own in FURTHER_LIBRARIES.items() if rule in rules for name in own)]
    path, (watched, _held) = f"{tempfile.mkdtemp(prefix='interlingua-')}/socket", os.pipe()
    subprocess.Popen(
        [sys.executable, "-m", __name__, path, *libraries],
        env=os.environ | FORKABLE,
        stdin=watched,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    os.close(watched)
    os.environ[VARIABLE] = path


def hand_over(arguments: list[str]) -> int | None:
    """The job's exit status; or None if it has to start in the usual way, as one with threads or a GPU does."""
    is_small = arguments[:1] == ["step"] and arguments[2:] in (["--threads", "1"], ["--threads", "1", "--gpus", "0"])
    if not (is_small and VARIABLE in os.environ):
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[VARIABLE])
        except OSError:  # it is still loading, or could not start
            return None
        socket.send_fds(connection, [b"."], [1, 2])
        connection.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")
        if status := connection.recv(1):
            return status[0]
    print("The job was killed.", file=sys.stderr)
    return 1


def _end_with(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.recv(1)
    os._exit(1)


def _run(connection: socket.socket) -> None:
    import traceback

    from interlingua.cli import main

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, descriptor in enumerate(socket.recv_fds(connection, 1, 2)[1], 1):
        os.dup2(descriptor, number)
    sys.argv[1:], environment = json.loads(connection.makefile("rb").readline())
    os.environ.update(environment)
    threading.Thread(target=_end_with, args=[connection], daemon=True).start()
    failed = False
    try:
        main()
    except SystemExit as end:
        failed = bool(end.code)
        if isinstance(end.code, str):
            print(end.code, file=sys.stderr)
    except BaseException:
        failed = True
        traceback.print_exc()
    sys.stdout.flush()
    sys.stderr.flush()
    connection.sendall(bytes([failed]))


def _serve(path: str, libraries: Sequence[str]) -> None:
    import gc
    import select
    import shutil

    try:
        gc.disable()
        for name in libraries:
            with suppress(ImportError):  # the job that needs it says so
                import_module(name)
        gc.freeze()  # or each job would copy every object's page to look for garbage
        gc.enable()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        with socket.create_server(path, family=socket.AF_UNIX) as server:
            while sys.stdin not in select.select([server, sys.stdin], [], [])[0]:
                with server.accept()[0] as connection:
                    if not os.fork():
                        try:
                            server.close()
                            _run(connection)
                        finally:
                            os._exit(0)
    finally:
        shutil.rmtree(os.path.dirname(path))  # noqa: PTH120


if __name__ == "__main__":
    _serve(sys.argv[1], sys.argv[2:])
