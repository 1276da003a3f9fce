"""FUSE's iteration written as its equations read, in float64 SciPy: the readable counterpart."""

from itertools import combinations

import numpy as np


def plain_nmtf(problem, start, *, gamma, iterations):
    """Return each G_i, and the S_ij solved in the last iteration."""
    spans, everyone = problem.spans, range(len(start))
    similarity, adjacency = problem.similarity.astype(float), problem.adjacency.astype(float)
    R = {(i, j): similarity[spans[i], spans[j]] for i in everyone for j in everyone if i != j}
    A = [adjacency[span, span] for span in spans]
    D = [edges.sum(axis=1)[:, None] for edges in A]
    G = [loadings.astype(float) for loadings in start]
    for _ in range(iterations):
        K = [loadings.T @ loadings for loadings in G]
        inverse = [np.linalg.pinv(gram) for gram in K]
        RG = {(i, j): block @ G[j] for (i, j), block in R.items()}
        S = {}
        for i, j in combinations(everyone, 2):
            S[i, j] = inverse[i] @ (G[i].T @ RG[i, j]) @ inverse[j]
            S[j, i] = S[i, j].T
        updated = []
        for i in everyone:
            numerator, denominator = gamma * (A[i] @ G[i]), gamma * D[i] * G[i]
            for j in set(everyone) - {i}:
                P, M = RG[i, j] @ S[j, i], S[i, j] @ K[j] @ S[j, i]
                numerator += 2 * (np.maximum(P, 0) + G[i] @ np.maximum(-M, 0))
                denominator += 2 * (np.maximum(-P, 0) + G[i] @ np.maximum(M, 0))
            updated.append(G[i] * np.sqrt(numerator / np.maximum(denominator, 1e-300)))
        G = updated
    return G, S
