runs: 2
origins: 2
horizon: 4
series: [gauge-height]
length: 200
gaps: ["20% in outages"]
