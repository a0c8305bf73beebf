"""The methods of the four companion papers, as estimators in scikit-learn's style."""

from gapcast.companions.ar_forest import ARForestClassifier
from gapcast.companions.dynamic_network import DynamicBayesianNetwork
from gapcast.companions.pruning import prune
from gapcast.companions.svr_ensemble import PrunedSVREnsemble
from gapcast.companions.taut_string import TautString
from gapcast.companions.trend_network import TrendNetwork

__all__ = ["ARForestClassifier", "DynamicBayesianNetwork", "PrunedSVREnsemble", "TautString", "TrendNetwork", "prune"]
