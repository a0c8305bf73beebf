runs: 3
rates: [30]
series: [daily-maximum]
