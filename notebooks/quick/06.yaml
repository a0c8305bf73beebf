runs: 2
rates: [10, 40]
series: [gauge-height]
length: 300
largest_size: 51
