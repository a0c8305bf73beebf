runs: 1
rates: [20]
origins: 1
horizon: 4
series: [plumtree_stage, traffic]
length: 200
gaps: [outages]
networks: [birmingham_parking]
network_gaps: [blackouts]
rivers: [plumtree_stage]
