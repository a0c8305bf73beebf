runs: 3
rates: [30]
series: [sunspots]
seed: 7
