runs: 3
rates: [5, 15]
length: 300
