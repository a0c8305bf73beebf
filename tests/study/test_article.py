"""The article against the results. Its text is read back out of the PDF, and the numbers are worked out afresh."""

import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest

from gapcast.study import paths, style

pytestmark = pytest.mark.slow
needs_poppler = pytest.mark.skipif(not shutil.which("pdfinfo"), reason="Poppler's pdfinfo is not on PATH")

LOCKED = (paths.ROOT / "requirements.lock").read_text().splitlines()
MEASURED = ["Sunspots", "Gauge height (stand-in)", "Air temperature (stand-in)"]


def build(pdf, root=paths.ROOT):
    command = [sys.executable, "-m", "gapcast.pipeline.article", pdf]
    return subprocess.run(command, env=os.environ | {"GAPCAST_RESULTS": str(root)}, capture_output=True, text=True)


def pdfinfo(*arguments):
    return subprocess.run(["pdfinfo", *arguments], capture_output=True, encoding="utf-8", check=True).stdout


def plain(text):
    """Without what typesetting changes: spaces, hyphens at line ends, and the shapes of signs."""
    return re.sub(r"[\s\xad]", "", text).replace("’", "'").replace("−", "-")


def absent(phrases, pdf):
    """The PDF's tags give its text in the order of reading, wherever the pages break."""
    text = plain("".join(re.findall(r'^ *"(.*)"$', pdfinfo("-struct-text", pdf), re.MULTILINE)))
    return [phrase for phrase in phrases if plain(phrase) not in text]


def result(name, root=paths.ROOT):
    return pd.read_csv(root / paths.RESULTS / f"{name}.csv")


def number(value):
    return f"{value:.2f}" if value < 10 else f"{value:.1f}" if value < 100 else f"{value:.0f}"


def rough(value):
    return f"{value:.1f}" if value < 10 else f"{value:.0f}"


def interval(values, write=number):
    return "{} [{}, {}]".format(*map(write, values))


def ratios(row, prefix="", write=number):
    return interval([np.exp(row[prefix + key]) for key in ("effect", "low", "high")], write)


def span(values, write=number):
    return f"{write(min(values))} to {write(max(values))}"


def out_of(part, whole):
    return f"{part} of {whole}" if part else f"none of the {whole}"


def share(holds):
    return out_of(sum(holds), len(holds))


def claim_tables(root):
    marks = {"replicated": "✓", "not replicated": "×", "inconclusive": "?"}
    for _, row in result("claims", root).query("claimed").iterrows():
        if not row["source"].startswith("Chiewchanwattana"):
            effect = interval(row[["effect", "low", "high"]], lambda value: f"{value:+.3f}" if value else "0.000")
            yield f"{row['series']} {effect} {row['verdict']}"
        elif row["claim"].endswith("beats-members"):
            yield f"{row['series']} {ratios(row, write='{:.3f}'.format)} {row['verdict']}"
            yield ratios(row, "control_", "{:.3f}".format)
        elif row["claim"].startswith("wdc"):
            yield f"{ratios(row)} {marks[row['verdict']]}"
            yield ratios(row, "control_")


def leaderboard(root):
    marks = {"better": "<", "worse": ">", "not told apart": "≈"}
    for task, rivals in result("10_leaderboard_versus", root).groupby("task"):
        verdicts = rivals.set_index("rival")["verdict"]
        board = result(f"10_leaderboard_{task.lower()}", root).set_index("method")
        errors = board[["relative_error", "low", "high"]].apply(interval, axis=1)
        for method, covered in board["covered"].items():
            covers = "" if np.isnan(covered) else f"{int(100 * covered + 0.5)}%"  # Typst rounds a half upwards
            yield f"{style.label(method)} {errors[method]} {covers} {marks.get(verdicts.get(method), '')}"
        yield f"Our default has the least error, {errors[board['relative_error'].idxmin()]}"
        yield f"t clearly beats {share(verdicts == 'better')} rivals"
        if task == "Fills":
            yield f"WDC is in place {board['relative_error'].rank()['wdc']:.0f} of {len(board)}, at {errors['wdc']}"


def on_single_series(root):
    errors = result("10_leaderboard_forecast_runs", root).pivot_table("mse", ["series", "gaps"], "method")
    gains = np.log(errors["Chronos-2"] / errors["auto"]).groupby("series").mean()
    without = np.exp(gains.drop(gains.idxmax()).mean())
    yield f"({gains.idxmax()}). Without that, Chronos-2 has {number(without)} times"
    logs = np.log(
        result("10_leaderboard_fill_runs", root).pivot_table("mse", ["series", "gaps", "rate", "run"], "method")
    )
    best = logs[["wdc", "spline", "mi", "ocsfcm", "em"]].groupby("series").mean().idxmin(axis=1)
    yield f"all of its own rivals on {best.eq('wdc').sum()} series"


def on_the_ensembles(root):
    runs = result("03_fi_gem_runs", root)
    yield f"have {runs['run'].nunique()} runs at each rate for the ensembles"
    yield f"with {runs['rate'].min():g}% to {runs['rate'].max():g}% of the values missing"
    claims = pd.concat([result("03_fi_gem_claims", root), result("04_rmd_fse_claims", root)])
    claims = claims[claims["claim"].str.endswith("members")]
    yield f"as claimed, with {span(1 - np.exp(-claims['effect']), '{:.0%}'.format)} less squared error"
    yield f"ahead of the proposed ensemble in {share(claims['control_high'] < 0)} experiments"
    names = ["table3-1_fi_gem", "table3-2_rmd_fse", "table3-3_extended_rmd_fse"]
    rivals = pd.concat(result(name, root) for name in names)
    members = rivals.query("method not in ['autoregression', 'last-value']")
    yield f"the ensemble wins {share(members['p_d_prime'] > 0)} comparisons"
    linear = rivals[rivals["method"].eq("autoregression") & rivals["series"].isin(MEASURED)]
    yield f"a linear autoregression has {span(np.exp(linear['mean_log_ratio']))} times"
    each_fill = result("07_sensitivity_each_fill", root)
    yield f"clearly ahead in {share(each_fill['low'] > 0)} cases"
    yield f"whose networks had {rough(np.exp(each_fill['effect'].max()))} times"
    yield f"which explains {span(result('04_rmd_fse_weights_by_rate', root)['share'], '{:.1%}'.format)} of"
    outages = result("07_sensitivity_other_gaps", root).query("gaps == 'outages' and claim.str.endswith('members')")
    yield f"in {share(outages['verdict'] == 'replicated')} experiments with outages"


def on_copying(root):
    runs = result("05_wdc_imputation_runs", root)
    yield f"and {runs['run'].nunique()} for the fills"
    logs = np.log(runs.pivot_table("mse", ["series", "rate", "run"], "method"))
    over_wdc = np.exp(logs.sub(logs["wdc"], axis=0).groupby("series").mean())
    yield f"the strongest has {rough(over_wdc.loc['Mackey-Glass', ['spline', 'mi', 'ocsfcm']].min())} times its error"
    by_rate = np.exp((logs["mi"] - logs["wdc"]).loc["Mackey-Glass"].groupby("rate").mean())
    yield f"MI has {rough(by_rate[10])} times WDC's error at 10%, and {number(by_rate[70])} of it at 70%"
    yield f"MI has {span(over_wdc.loc[MEASURED, 'mi'])} of WDC's error"
    yield f"across the gaps have {span(over_wdc.loc[MEASURED, 'linear'])} of it"
    signs = result("07_sensitivity_signs", root).groupby("rival").max().filter(regex="^(wdc|WDC)")
    yield f"wins more than {signs.sum().max()} of the"
    cases = result("09_many_series_map", root)
    clean = cases.query("noise == 0 and recurrence == 1")
    yield f"wide EM has {span(np.exp(clean['effect']), rough)} times WDC's error"
    twins = cases.query("recurrence == 0 and varied == 'noise'")
    yield f"wide EM has at most {number(np.exp(twins['effect'].max()))} of its error"
    turns = result("09_many_series_turns", root).set_index("against").loc["the source's rivals"]
    yield f"turned {out_of(turns['losses_turned'], turns['losses'])} clear losses"
    factors = result("09_many_series_factors", root).set_index("on")["factor"]
    yield f"over a rival by {span(factors['Systems'])},"
    yield f"On the twins the factor is {span(factors['Twins'])},"
    wins = result("09_many_series_advantages", root).pivot_table("low", "series", "method") > 0
    yield f"WDC clearly beats wide EM on {share(wins['wdc'])} series"
    yield f"It clearly beats wide EM on {share(wins['mended-wdc'])}."
    for _, errors in result("09_many_series_mended", root).pivot_table("relative_error", "kind", "method").iterrows():
        yield f"from {number(errors['wdc'])} to {number(errors['mended-wdc'])} on"


def on_the_companions(root):
    vowels = result("11_autoregressive_forests_errors", root).set_index(["series", "method"]).loc["JapaneseVowels"]
    yield f"gets {vowels.loc['mv-ARF', 'mean']:.1%} of the test cases wrong"
    yield f"dynamic time warping {vowels.loc['DTW', 'mean']:.1%}"
    pruning = result("12_ensemble_pruning_errors", root).set_index(["form", "method"])
    yield f"has at least {rough(pruning.loc['prices'].min(axis=None))} times"
    scores = result("13_dynamic_bayesian_networks_scores", root).pivot_table("mse", ["network", "gaps"], "method")
    blackouts = scores.loc["River gauges", "blackouts"]
    yield f"on the river gauges, it has {number(blackouts['DBN'] / blackouts['Linear'])} times"


def phrases(root=paths.ROOT):
    parts = (claim_tables, leaderboard, on_single_series, on_the_ensembles, on_copying, on_the_companions)
    return [phrase for part in parts for phrase in part(root)]


def with_a_change(root, name, rows, column, value):
    """Copy the results to `root`, with another value in some rows of one table."""
    shutil.copytree(paths.ROOT / paths.RESULTS, root / paths.RESULTS)
    table = result(name)
    table.loc[table.eval(rows), column] = value
    table.to_csv(root / paths.RESULTS / f"{name}.csv", index=False)


@pytest.fixture(scope="module")
def article(tmp_path_factory):
    pdf = tmp_path_factory.mktemp("article") / "article.pdf"
    built = build(pdf)
    assert built.returncode == 0, built.stderr
    return pdf


@needs_poppler
def test_the_numbers_are_those_of_the_results_and_the_findings_those_of_the_readme(article):
    findings = re.findall(r"^\d\. \*\*(.+)\*\*(.+?)\(\[", (paths.ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert len(findings) == 4
    assert absent([*phrases(), *map("".join, findings)], article) == []


@needs_poppler
def test_it_has_six_to_ten_pages_and_no_bitmap(article):
    assert 6 <= int(re.search(r"Pages: +(\d+)", pdfinfo(article))[1]) <= 10
    assert not re.search(rb"/Subtype ?/Image", article.read_bytes())


@needs_poppler
def test_a_changed_result_changes_its_number_and_no_other(tmp_path):
    with_a_change(tmp_path, "claims", "claim == 'wdc-beats-spline' and series == 'Rivers'", "high", np.log(7.77))
    assert build(tmp_path / "article.pdf", tmp_path).returncode == 0
    (outdated,) = set(phrases()) - set(phrases(tmp_path))
    assert absent([outdated, *phrases(tmp_path)], tmp_path / "article.pdf") == [outdated]


def test_a_sentence_that_is_no_longer_true_stops_the_build(tmp_path):
    with_a_change(tmp_path, "claims", "claim == 'wdc-no-worse' and series == 'Sunspots'", "verdict", "replicated")
    built = build(tmp_path / "article.pdf", tmp_path)
    assert built.returncode
    assert "no longer bear out that the abstract's claim is not replicated" in built.stderr
    assert not (tmp_path / "article.pdf").exists()


def test_the_same_results_give_the_same_bytes(article, tmp_path, monkeypatch):
    shutil.copytree(paths.ROOT / paths.RESULTS, tmp_path / paths.RESULTS)
    (tmp_path / "matplotlibrc").write_text("axes.facecolor: yellow")
    monkeypatch.setenv("MATPLOTLIBRC", str(tmp_path))
    monkeypatch.setenv("TZ", "Asia/Bangkok")
    assert build(tmp_path / "again.pdf", tmp_path).returncode == 0
    assert (tmp_path / "again.pdf").read_bytes() == article.read_bytes()


@pytest.mark.skipif(
    any(f"{name}=={version(name)}" not in LOCKED for name in ("typst", "matplotlib")),
    reason="other versions than the locked ones give other bytes",
)
def test_the_committed_article_is_the_one_that_the_results_give(article):
    is_current = (paths.ROOT / "article/article.pdf").read_bytes() == article.read_bytes()
    assert is_current, "run make article"
