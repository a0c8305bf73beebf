series: [daily-maximum]
methods: [em, wdc]
gaps: [outages]
rates: [10]
runs: 3
