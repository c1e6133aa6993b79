import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import basketlib as bl


def test_the_papers_baseline():
    trials = bl.sweep()
    assert len(trials) == 15
    assert (trials["purity"] == 1).all()
    assert trials["cophenetic_correlation"].mean() == pytest.approx(0.9973, abs=0.002)


def test_noise_8_is_survived_under_one_reading_only():
    trials = bl.sweep(noise=8, noise_from=["catalogue", "other_themes"])
    purity = trials.groupby("noise_from")["purity"].mean()
    assert purity["catalogue"] == 1
    assert purity["other_themes"] < 0.7


def test_short_logs():
    means = bl.sweep(n_baskets=[50, 100]).groupby("n_baskets").mean()
    assert means.loc[50, "purity"] < 0.97
    assert means.loc[100, "purity"] >= 0.98
    assert means.loc[100, "cophenetic_correlation"] < 0.96


@pytest.mark.filterwarnings("ignore:The split")
def test_trials_are_distributed_as_separate_simulations_are():
    swept = bl.sweep(n_baskets=30, trials=400)
    separate = []
    for seed in range(400):
        baskets, truth = bl.simulate(30, seed=seed)
        tree = bl.build_tree(baskets, "jaccard")
        cut = tree.cut(6)
        separate.append(
            [bl.purity(cut, truth), tree.cophenetic_correlation, bl.adjusted_rand(cut, truth)]
        )
    scores = swept[["purity", "cophenetic_correlation", "adjusted_rand"]]
    assert (stats.ttest_ind(scores, separate).pvalue > 0.001).all()
    assert swept["cophenetic_correlation"].is_unique
    assert abs(swept["cophenetic_correlation"].autocorr()) < 0.15


def test_a_row_for_each_trial_of_each_combination():
    trials = bl.sweep(noise=np.array([0, 2]), themes=(1, 3), n_baskets=range(80, 83), trials=2)
    assert list(trials.columns[:4]) == ["noise", "themes", "n_baskets", "trial"]
    assert trials["noise"].tolist() == [0] * 6 + [2] * 6
    assert set(trials["themes"]) == {(1, 3)}
    assert trials["cophenetic_correlation"].is_unique
    assert not bl.sweep(trials=2).equals(bl.sweep(trials=2, seed=1))


def test_logs_with_no_purchases_score_without_failing():
    assert bl.sweep(n_baskets=3, noise=0, probability=0)["cophenetic_correlation"].isna().all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"nois": [1]}, "'noise'"),
        ({"noise": []}, "no values"),
        ({"trials": 0}, "trials"),
        ({"n_baskets": 0}, "n_baskets"),
        ({"noise": [1, 2], "trials": 10**6}, "limit"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(bl.BasketError, match=message):
        bl.sweep(**settings)


def test_a_long_run_shows_progress_and_stops_at_an_interrupt():
    program = """
import _thread, threading, basketlib as bl
threading.Timer(4, _thread.interrupt_main).start()
bl.sweep(trials=10**6)
"""
    environment = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    call = [sys.executable, "-c", program]
    run = subprocess.run(call, env=environment, capture_output=True, text=True, timeout=60)
    assert "/1000000 [" in run.stderr
    assert "KeyboardInterrupt" in run.stderr
