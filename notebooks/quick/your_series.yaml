rates: [20]
runs: 1
length: 300
