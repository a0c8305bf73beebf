runs: 2
rates: [10]
series: [sunspots]
length: 300
