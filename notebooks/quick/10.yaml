runs: 1
rates: [20]
origins: 1
horizon: 4
series: [plumtree_stage, traffic]
length: 200
gaps: [outages]
