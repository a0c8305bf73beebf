runs: 2
months: 100
days: 150
outage: [4, 8]
