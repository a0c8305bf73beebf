runs: 2
rates: [20]
forecast_runs: 2
forecast_rates: [5, 15]
series: [plumtree_stage, fulda_flow, delhi_tmean, tunis_tmax]
length: 200
short_length: 120
noise_levels: [0, 0.5]
better_fill_runs: 2
reading_runs: 1
map_runs: 2
change_noise_levels: [0.1]
recurrences: [1, 0]
map_rates: [30]
gap_lengths: [3]
