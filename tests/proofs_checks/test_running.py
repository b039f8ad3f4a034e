"""Time limits, dying workers, Ctrl-C, and the same results however the work is spread."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest
from flint import ctx

from phicurve import (
    InputError,
    Verdict,
    check,
    check_experiment,
    define_model,
    entropy_bounds,
    evaluate,
    simulate,
    verify,
)
from proofs_checks.claims.claim import Claim
from proofs_checks.claims.setup import Setup
from proofs_checks.running import pool

EASY = Claim(name="easy", steps=("x^2 >= 0",))
MIXED = ("optimal-ridge-line", "optimal-ridge-variant-no-dimension", "trace-equivalent")
SMALL = {"model": "isotropic", "let": {"n": 20, "d": 10, "lam": 1, "b": 1, "s2": 1}}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX signals")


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
        simulated = simulate(**SMALL, scheduler=cluster.scheduler_address)
        assert len(cluster.scheduler.transition_log) > finished > 0
    assert simulated["R"].mean == pytest.approx(simulate(**SMALL, jobs=1)["R"].mean, rel=1e-12)
    assert evidence(results) == alone


@posix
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


FORKING = """
import multiprocessing, os, sys
from phicurve import check
from proofs_checks.running import pool

def verdict(claim):
    return str(check(claim).verdict)

print(verdict("1 == 1"), flush=True)
with pool._lock:  # as if another thread were taking a worker
    children = multiprocessing.get_context("fork").Pool(1)
print(*children.map(verdict, ["2 == 2", "2 == 3"]), flush=True)
children.terminate()
if os.fork() == 0:
    sys.exit()
print(os.wait()[1], [each.process.poll() for each in pool._idle], verdict("1 == 2"))
"""


@posix
def test_forked_children_have_workers_of_their_own():
    ran = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, timeout=120)
    assert (ran.stdout, ran.stderr) == (b"proved\nproved refuted\n0 [None] refuted\n", b"")


def test_a_reply_to_another_request_is_never_taken():
    assert check("1 == 1").verdict is Verdict.PROVED
    for reply in [("ready", None), ("value", "stale"), ("done", None)]:
        pool._idle[-1]._replies.put(((0, 0), *reply))
    assert evaluate("1/4", digits=2)["1/4"] == "0.25"


def test_idle_workers_that_died_are_replaced():
    evaluate("1")
    for each in pool._idle:
        each.process.kill()
    assert evaluate("1/4", digits=2)["1/4"] == "0.25"


def test_a_simulation_survives_one_death_and_reports_many(tmp_path):
    def experiment(rng, t):
        value = rng.normal()
        if t == 2 or (value > 1 and not (tmp_path / "died").exists()):
            (tmp_path / "died").touch()
            os._exit(1)
        return value

    model = claim_about(experiment).setup.model
    shared = simulate(model=model, let={"t": 1}, trials=40, jobs=2)
    assert (tmp_path / "died").exists()
    assert shared == simulate(model=model, let={"t": 1}, trials=40, jobs=1)
    with pytest.raises(InputError, match="worker process died"):
        simulate(model=model, let={"t": 2}, trials=1, jobs=2)


SLEEPING = """
import os, time, phicurve
def experiment(rng, t):
    os.write(2, b"%d\\n" % os.getpid())
    time.sleep(1000)
model = phicurve.define_model("own", parameters=["t"], formulas={"Z": "t"}, experiment=experiment)
phicurve.simulate(model=model, let={"t": 1}, jobs=2)
"""


@posix
def test_a_terminated_simulation_leaves_no_process():
    with subprocess.Popen([sys.executable, "-c", SLEEPING], stderr=subprocess.PIPE) as process:
        workers = {int(process.stderr.readline()) for _ in range(2)}
        process.terminate()
        # The pipe ends only when every process that holds it has gone.
        assert process.communicate(timeout=20)[1] == b""
    assert len(workers - {process.pid}) == 2


def test_threads_do_not_share_a_precision():
    def bounds(digits):
        return entropy_bounds(6, "1/3", constants=["30*d"], digits=digits)

    before, interval, asked = ctx.prec, sys.getswitchinterval(), [130, 5] * 4
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as threads:
            together = list(threads.map(bounds, asked))
    finally:
        sys.setswitchinterval(interval)
    assert ctx.prec == before
    assert together == [bounds(130), bounds(5)] * 4


def test_work_that_is_given_up_is_ended():
    def give_up(*_):
        raise KeyboardInterrupt

    stuck = claim_about(lambda rng, t: time.sleep(1000))
    with pytest.raises(KeyboardInterrupt) as kept:
        verify(stuck, EASY, jobs=2, on_result=give_up)
    assert kept.traceback and not pool._busy
    slow = claim_about(lambda rng, t: time.sleep(0.1) or 1).setup.model
    with pytest.raises(KeyboardInterrupt) as kept:
        simulate(model=slow, let={"t": 1}, trials=40, jobs=2, progress=give_up)
    assert kept.traceback and not pool._busy
