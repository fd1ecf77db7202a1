"""What `interlingua run` prints, and the process that starts its small jobs."""

import io
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from project import contents, interlingua
from rich.console import Console

from interlingua.files import write_json, write_lines
from interlingua.terminal.display import Display
from interlingua.workflow import warm


def run(project, *arguments):
    project.write_config()
    result = interlingua("run", *arguments, "--cores=2", "--configfile", "config.yaml", cwd=project.folder)
    return result.returncode, (result.stdout + result.stderr).decode()


def test_a_run_is_a_few_lines_that_end_in_its_result(pair):
    status, text = run(pair.but(seeds=[2]))
    assert status == 0, text
    lines = text.splitlines()
    assert len(lines) < 30
    assert max(map(len, lines)) < 160
    assert "Job stats" in (pair.folder / lines[0].rpartition(" ")[2]).read_text()
    assert "aligned, seed 2: stopped at its limit of updates; kept update 8 of 8" in text
    scores = [float(own["value"]) for own in pair.metrics() if (own["variant"], own["metric"]) == ("baseline", "chrf")]
    assert float(re.search(r"chrF, t +\*?([\d.]+)", text)[1]) == pytest.approx(sum(scores) / 2, abs=0.006)
    assert lines[-1] == "Open results/tiny/report.html"
    assert run(pair.but(seeds=[2]))[1].splitlines()[::-1][:2] == lines[::-1][:2]
    assert run(pair.but(seeds=[2]), "tables")[1].splitlines()[-1] == "The results are in results/tiny"


def test_a_failure_gives_its_cause_and_no_result(pair):
    (pair.folder / "t.de").write_text("Nur eine Zeile.\n")
    status, text = run(pair.but(on_code_change="retrain"))
    assert status == 1
    assert re.search(r"make_sets failed; its log is .*\nerror: .*t\.de", text), text
    assert "Open" not in text
    assert "Traceback" not in text


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_trainings_progress_and_warnings_show_while_it_runs(project, is_terminal):
    name, output = "train.baseline.seed1", io.StringIO()
    console = Console(file=output, force_terminal=is_terminal, width=120, markup=False, highlight=False)
    display = Display(console, project.layout, {name: project.experiment.graph.steps[name]})
    display.started(name)
    time.sleep(0.05)
    write_json(project.layout.state("baseline", 1) / "a/status.json", {"update": 6, "loss": 3.456, "seconds_left": 75})
    write_lines(project.layout.log("train/baseline.seed1"), ["2027 update 6", "warning: [red]slow\x1b[2J"])
    display.refresh()
    display.refresh()
    display.close()
    assert "update 6 of 12, loss 3.46, at most 0:01:15 left" in output.getvalue()
    assert output.getvalue().count("warning: [red]slow [2J") == 1


@pytest.fixture
def server(pair, monkeypatch):
    monkeypatch.chdir(pair.folder)
    code = "import os, sys; from interlingua.workflow import warm; warm.start(['table'] * 20)"
    code += "; print(os.environ[warm.VARIABLE], flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        path = Path(run.stdout.readline().decode().strip())
        until(path.exists)
        monkeypatch.setenv(warm.VARIABLE, str(path))
        yield psutil.Process(run.pid).children()[0]
        run.kill()
    until(lambda: not path.parent.exists())


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="jobs start warm only on Linux")
def test_a_warm_job_gives_the_same_files_and_errors_and_ends_with_its_command(pair, server, capfd):
    before, settings = contents(pair.layout.root, "tables/*"), pair.write_settings("table.comparison")
    pair.layout.table("comparison", "csv").unlink()
    assert warm.hand_over(["step", str(settings), "--threads", "1"]) == 0
    assert contents(pair.layout.root, "tables/*") == before
    assert warm.hand_over(["step", "absent.json", "--threads", "1"]) == 1
    assert "error: absent.json" in capfd.readouterr().err
    assert warm.hand_over(["step", str(settings), "--threads", "1", "--gpus", "1"]) is None

    until(lambda: not server.children())
    os.mkfifo("never.json")
    with subprocess.Popen([sys.executable, "-m", "interlingua", "step", "never.json", "--threads", "1"]) as command:
        until(server.children)
        command.kill()
    until(lambda: not server.children())
