"""The default fill of AQI-36, a year of hourly fine-particle readings at 36 stations in Beijing (Yi and others 2016).

The data are not part of this project. Their authors publish pm25_ground.txt and pm25_missing.txt in
https://www.microsoft.com/en-us/research/wp-content/uploads/2016/06/STMVL-Release.zip
and there is a copy in data/pm25/SampleData of https://github.com/LMZZML/PriSTI

Usage: python benchmarks/aqi36.py pm25_ground.txt pm25_missing.txt
"""

import argparse

import pandas as pd

import gapcast

SCORED_MONTHS = [3, 6, 9, 12]


def main(ground, missing):
    truth = pd.read_csv(ground, index_col=0, parse_dates=True)
    masked = pd.read_csv(missing, index_col=0, parse_dates=True)
    result = gapcast.fill(masked, together=True)

    scored = masked.isna() & truth.notna()
    scored.loc[~scored.index.month.isin(SCORED_MONTHS)] = False
    errors = (result.values - truth).abs().to_numpy()[scored]
    covered = ((result.lower <= truth) & (truth <= result.upper)).to_numpy()[scored]
    print(f"On {len(errors):,} readings the MAE is {errors.mean():.2f}, and 90% intervals cover {covered.mean():.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ground", help="the path of pm25_ground.txt, which has all the readings")
    parser.add_argument("missing", help="the path of pm25_missing.txt, which has the standard mask")
    arguments = parser.parse_args()
    main(arguments.ground, arguments.missing)
