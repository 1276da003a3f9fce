"""Time abess's cross-validated best subset: python this PREFIX FAMILY THREADS. Prints JSON."""

import json
import sys
import time
from importlib.metadata import version

import abess
import numpy as np
from bed_reader import open_bed

prefix, family, threads = sys.argv[1:]
study = np.genfromtxt(f"{prefix}.csv", delimiter=",", names=True)
x = open_bed(f"{prefix}.bed", count_A1=False).read(dtype="float64", order="C")
means = x.mean(axis=0)
x = (x - means) / np.sqrt(means * (1 - means / 2))
regression = abess.LinearRegression if family == "normal" else abess.LogisticRegression
model = regression(support_size=range(1, 21), cv=5, thread=int(threads))

start = time.perf_counter()
model.fit(x, study[family], cv_fold_id=study["fold"].astype(int))
seconds = time.perf_counter() - start
selected = np.flatnonzero(model.coef_).tolist()
print(json.dumps({"seconds": seconds, "selected": selected, "version": version("abess")}))
