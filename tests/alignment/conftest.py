import pandas as pd
import pytest

from genesieve.alignment import read_problem, simulate_networks
from tests.alignment import datasets


@pytest.fixture(scope="session")
def simulation():
    return simulate_networks(proteins=[150, 200, 250], seed=1)


@pytest.fixture(scope="session")
def problem(simulation):
    return read_problem(simulation.networks, simulation.similarity)[0]


@pytest.fixture(scope="session")
def truth(simulation, problem):
    families = pd.concat(simulation.truth.values()).set_index("protein")["family"]
    return families[problem.proteins].to_numpy()


@pytest.fixture(scope="session")
def five_species(shared, tmp_path_factory):
    """The problem, its counts and its references."""
    problem, counts = read_problem(*datasets.five_species(shared, tmp_path_factory.mktemp("five")))
    return problem, counts, datasets.five_species_references(shared, problem)
