runs: 2
folds: 2
