"""The methods of the four companion papers, as estimators in scikit-learn's style."""

from gapcast.companions.bayesian_networks.network import DynamicBayesianNetwork
from gapcast.companions.forests.classifier import ARForestClassifier
from gapcast.companions.pruning.measures import prune
from gapcast.companions.pruning.svr_ensemble import PrunedSVREnsemble
from gapcast.companions.trends.network import TrendNetwork
from gapcast.companions.trends.taut_string import TautString

__all__ = ["ARForestClassifier", "DynamicBayesianNetwork", "PrunedSVREnsemble", "TautString", "TrendNetwork", "prune"]
