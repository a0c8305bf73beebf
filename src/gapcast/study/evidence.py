"""Where the evidence for a row of claims stands. Each address leads from one notebook to a figure, a table or a row."""

import re
from typing import Any

# By the notebook that judges a claim: its picture of readings.
PICTURES = {
    "03_fi_gem": "07_sensitivity.ipynb#07_sensitivity_readings_{claim}.png",
    "04_rmd_fse": "07_sensitivity.ipynb#07_sensitivity_readings_{claim}.png",
    "05_wdc_imputation": "07_sensitivity.ipynb#07_sensitivity_readings_{claim}.png",
    "09_many_series": "09_many_series.ipynb#09_many_series_readings_{claim}.png",
    "12_ensemble_pruning": "12_ensemble_pruning.ipynb#12_ensemble_pruning_readings.png",
    "14_trend_estimators": "14_trend_estimators.ipynb#14_trend_estimators_readings.png",
}
WITH_A_TABLE_OF_CONTROLS = ("03_fi_gem", "04_rmd_fse", "05_wdc_imputation")


def anchor(row: Any) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"{row.claim} {row.series}".lower()).strip("-")


def own_row(row: Any) -> str:
    """In the table of claims of the notebook that runs the experiment."""
    return f"{row.notebook}.ipynb#{anchor(row)}"


def picture_of_readings(row: Any) -> str:
    """Empty if no other reading was tried."""
    if row.readings == 0 or row.notebook not in PICTURES:
        return ""
    return PICTURES[row.notebook].format(claim=row.claim.replace("-", "_"))


def against_control(row: Any) -> str:
    """Empty if the claim has no control."""
    if not isinstance(row.control, str) or not row.control:
        return ""
    if row.notebook in WITH_A_TABLE_OF_CONTROLS:
        return f"{row.notebook}.ipynb#{row.notebook}_controls.csv"
    return own_row(row)
