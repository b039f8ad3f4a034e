"""Time limits, dying workers, Ctrl-C, and the same results however the work is spread."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from phicurve import Verdict, check_experiment, define_model, verify
from proofs_checks.claims.claim import Claim
from proofs_checks.claims.setup import Setup

EASY = Claim(name="easy", steps=("x^2 >= 0",))
MIXED = ("optimal-ridge-line", "optimal-ridge-variant-no-dimension", "trace-equivalent")


def claim_about(experiment):
    model = define_model("own", parameters=["t"], formulas={"Z": "t"}, experiment=experiment)
    return Claim(name="own", steps=("Z == t",), setup=Setup(model=model, let={"t": "1"}))


def test_a_stuck_claim_keeps_its_checks_and_stops_nothing():
    stuck = claim_about(lambda rng, t: time.sleep(1000))
    results = verify(stuck, EASY, timeout=10, jobs=1)
    assert [c.layer for c in results["own"].checks] == ["symbolic", "precision"]
    assert "time limit" in results["own"].notes[-1]
    assert results["easy"].verdict is Verdict.PROVED


def test_a_worker_that_dies_once_loses_nothing(tmp_path):
    def experiment(rng, t):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return {"Z": t + rng.normal() / 100}

    results = verify(EASY, claim_about(experiment), jobs=2)
    assert (tmp_path / "died").exists()
    assert results["own"].checks[-1].verdict is Verdict.SUPPORTED
    assert results.as_expected


def test_a_worker_that_always_dies_gives_no_verdict():
    result = check_experiment(lambda rng, t: os._exit(1), "t", parameters={"t": 1})
    assert result.verdict is Verdict.UNDECIDED
    assert "died" in result.detail


def evidence(results):
    return [(r.verdict, [c.measurements for c in r.checks]) for r in results]


@pytest.fixture(scope="module")
def alone():
    return evidence(verify(*MIXED, seed=5, jobs=1))


def test_the_number_of_workers_does_not_matter_and_the_seed_does(alone):
    assert evidence(verify(*MIXED, seed=5, jobs=2)) == alone
    other = evidence(verify(*MIXED, seed=6, jobs=2))
    assert other[2][1][-1][0].gap != alone[2][1][-1][0].gap


def test_a_dask_cluster_gives_the_same_results(alone):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        results = verify(*MIXED, seed=5, scheduler=cluster.scheduler_address)
        finished = len(cluster.scheduler.transition_log)
    assert finished > 0
    assert evidence(results) == alone


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_prints_what_finished_and_leaves_no_process():
    command = [sys.executable, "-m", "phicurve", "verify", "--json", "--jobs", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell starts background jobs with Ctrl-C ignored, and their children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, start_new_session=True, preexec_fn=heed, **pipes) as process:
        process.stderr.readline()
        workers = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)
    printed = json.loads(out)
    assert (process.returncode, printed["interrupted"]) == (130, True)
    assert printed["results"]
    assert all(result["as_expected"] for result in printed["results"])
    assert "Traceback" not in err
    assert workers
    assert psutil.wait_procs(workers, timeout=5)[1] == []
