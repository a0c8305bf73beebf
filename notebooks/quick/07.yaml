runs: 2
rates: [20]
forecast_runs: 2
forecast_rates: [10]
full_runs: 3
full_rates: [5, 10]
series: [mackey-glass, gauge-height]
length: 200
short_length: 120
sampling_steps: [1]
lone_runs: 2
further_runs: 2
