runs: 2
rates: [10, 40]
series: [mackey-glass, gauge-height]
length: 300
