"""The conserved modules as a graph for Cytoscape."""

from os import PathLike

import networkx as nx
import pandas as pd


def write_graphml(modules: pd.DataFrame, edges: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write modules.tsv as nodes, with a `name` to show, and module_edges.tsv as edges."""
    graph = nx.Graph()
    node_of = {}
    for node, row in enumerate(modules.to_dict("records")):
        node_of[row["species"], row["protein"]] = node
        graph.add_node(node, name=row["symbol"] or row["protein"], **row)
    for edge in edges.itertuples():
        ends = node_of[edge.species_a, edge.protein_a], node_of[edge.species_b, edge.protein_b]
        graph.add_edge(*ends, kind=edge.kind)
    nx.write_graphml(graph, path)
