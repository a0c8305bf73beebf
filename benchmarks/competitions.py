"""The default forecast of every series of the M1, M3 and tourism competitions, on their official splits."""

from gapcast.study import benchmark_forecasts
from gapcast.study.competitions import SETS, load_set


def main(names=SETS, most=None):
    """`most` keeps only the first series of each set."""
    print("| Set | Series | Horizon | Seasonal naive | gapcast | 80% intervals cover |\n|---|---|---|---|---|---|")
    for name in names:
        records = load_set(name)[:most]
        series = {record.title: record for record in records}
        board = benchmark_forecasts("auto", against="seasonal-naive", series=series, rates=[0], metric="mase")
        means = board.runs.groupby("method")[["mase", "covered"]].mean()
        naive, default = means.loc["seasonal-naive"], means.loc["auto"]
        print(
            f"| {name} | {len(records):,} | {records[0].horizon} "
            f"| {naive['mase']:.3f} | {default['mase']:.3f} | {default['covered']:.0%} |"
        )


if __name__ == "__main__":
    main()
