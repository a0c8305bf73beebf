runs: 2
rates: [10, 40]
length: 300
