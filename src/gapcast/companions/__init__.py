"""The methods of the four companion papers, as estimators in scikit-learn's style."""

from gapcast.companions.ar_forest import ARForestClassifier
from gapcast.companions.pruning import prune
from gapcast.companions.svr_ensemble import PrunedSVREnsemble

__all__ = ["ARForestClassifier", "PrunedSVREnsemble", "prune"]
