data_sets: [BasicMotions]
every: 5
lags: [2]
trees: 2
runs: 2
rates: [10, 50]
fills: [linear, wdc]
mask_runs: 1
