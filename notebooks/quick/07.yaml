runs: 2
rates: [20]
forecast_rates: [10]
series: [mackey-glass, gauge-height]
length: 200
sampling_steps: [1]
