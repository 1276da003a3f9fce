from .api import align as align
from .api import find_orthologs as find_orthologs
from .evaluation.measures import score_alignments as score_alignments
from .fuse.model import Fuse as Fuse
from .inputs.references import read_references as read_references
from .inputs.study import read_problem as read_problem
from .problem import Problem as Problem
from .simulate import simulate_networks as simulate_networks
