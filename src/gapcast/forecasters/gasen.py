"""GASEN: a selective ensemble by a genetic algorithm (Zhou, Wu and Tang 2002)."""

import numpy as np

from gapcast.arrays import Floats, Seed

POPULATION, GENERATIONS = 60, 100
MUTATION_RATE = 0.2


def evolve(errors: Floats, *, seed: Seed = 0) -> Floats:
    """Weights on the simplex with fitness 1 / (w' C w), C being the second moment of the errors (a column each).

    Tournaments of two choose the parents; blend crossover and shrinking Gaussian mutation make the children; the
    fittest individual always survives.
    """
    rng = np.random.default_rng(seed)
    moment = errors.T @ errors / len(errors)
    population = rng.dirichlet(np.ones(len(moment)), POPULATION)
    for generation in range(GENERATIONS):
        cost = np.sum(population @ moment * population, axis=1)
        elite = population[cost.argmin()]
        first, second = rng.integers(POPULATION, size=(2, 2, POPULATION))
        winners = np.where(cost[first] <= cost[second], first, second)
        mothers, fathers = population[winners]
        children = mothers + rng.uniform(-0.25, 1.25, mothers.shape) * (fathers - mothers)
        mutates = rng.random(children.shape) < MUTATION_RATE
        mutation_size = 0.2 * (1 - generation / GENERATIONS) ** 2
        children += mutates * rng.normal(0, mutation_size, children.shape)
        population = np.maximum(children, 1e-12)
        population /= population.sum(axis=1, keepdims=True)
        population[0] = elite
    return population[0]


def select(evolved: Floats, *, threshold: float = 1.0) -> Floats:
    """Equal weights for the members whose evolved weight is at least threshold / N; the heaviest always stays."""
    kept = evolved >= min(threshold / len(evolved), evolved.max())
    return kept / kept.sum()
