indices: [NYSE]
history_days: 120
test_days: 30
pools: [6, 8]
kept: 3
runs: 2
tie_in_series: [sunspots]
tie_in_length: 300
