runs: 2
rates: [5, 15]
length: 300
