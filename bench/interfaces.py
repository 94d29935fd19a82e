"""Times each kind of analysis from the command line, from R and from Python, at three sizes.

    python3 bench/interfaces.py PROGRAM [CASE...]

Both packages must be installed. Times are seconds of waiting on one thread, without a report. In R
and Python they run from a data frame in memory to the result in memory.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gaussnet
import numpy as np
import pandas as pd

# Subjects in a group, and variables.
SIZES = [(30, 8), (150, 25), (750, 50)]

# The command, the kind of data, the number of groups and the options.
CASES: dict[str, tuple[str, str, int, dict[str, Any]]] = {
    "compare": ("compare", "plain", 2, {}),
    "test-only": ("compare", "plain", 2, {"test_only": True}),
    "ordinal": ("compare", "ordinal", 2, {}),
    "gaps-and-floors": ("compare", "gaps", 2, {}),
    "covariates": ("compare", "covariates", 2, {"covariates": "age,sex"}),
    "visits": ("compare", "visits", 4, {"paired": True}),
    "nine-groups": ("compare", "plain", 9, {}),
    "glasso": ("fit", "plain", 2, {"method": "glasso"}),
    "joint-glasso": ("fit", "plain", 2, {"method": "joint-glasso"}),
    "smc": ("fit", "plain", 2, {"method": "smc"}),
    "cl": ("compare", "plain", 2, {"method": "cl"}),
    "mdl": ("compare", "visits", 2, {"method": "mdl", "paired": True}),
    "power": ("power", "plain", 2, {}),
}

R_CALL = """given <- commandArgs(TRUE)
arguments <- c(list(read.csv(given[2])), jsonlite::fromJSON(given[3]))
call <- getExportedValue("gaussnet", given[1])
cat(system.time(suppressWarnings(do.call(call, arguments)))[["elapsed"]])"""


def simulate(kind: str, groups: int, n: int, p: int) -> pd.DataFrame:
    """Chains of variables, which lack every seventh link after the first group."""
    rng = np.random.default_rng(n)
    rows, group = groups * n, np.repeat(np.arange(groups), n)
    x = rng.normal(size=(rows, p))
    if kind == "visits":
        x = 0.7 * x + 0.7 * np.tile(rng.normal(size=(n, p)), (groups, 1))
    for j in range(1, p):
        x[:, j] += np.where((group > 0) & (j % 7 == 0), 0, 0.6) * x[:, j - 1]
    if kind == "ordinal":
        x = np.searchsorted([-1.2, -0.3, 0.5, 1.5], x).astype(np.float64)
    if kind == "gaps":
        x = np.where(rng.random(x.shape) < 0.05, np.nan, np.exp(np.maximum(x, -1.0)))
    data = pd.DataFrame(x.round(4), columns=[f"m{j + 1}" for j in range(p)])
    if kind == "covariates":
        age = rng.uniform(20, 70, rows)
        data = data.add(age / 30, axis=0).assign(age=age, sex=rng.choice(["f", "m"], rows))
    subject = np.arange(rows) % (n if kind == "visits" else rows)
    return data.assign(id=[f"s{k}" for k in subject], group=[f"g{k + 1}" for k in group])


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(program: str, case: str, n: int, p: int, folder: Path) -> list[float]:
    """The seconds of the command line, of R and of Python."""
    command, kind, groups, own = CASES[case]
    options = {"group": "group", "threads": 1, "quiet": True, **own}
    data, file = simulate(kind, groups, n, p), str(folder / "data.csv")
    data.to_csv(file, index=False)
    line = [program, command, file, "--no-report", "--out", str(folder / "out")]
    for name, value in options.items():
        line.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    in_r = ["Rscript", "-e", R_CALL.replace("\n", "; "), command, file, json.dumps(options)]
    return [
        seconds(lambda: subprocess.run(line, check=True, capture_output=True)),
        float(subprocess.run(in_r, check=True, capture_output=True).stdout),
        seconds(lambda: getattr(gaussnet, command)(data, **options)),
    ]


def main() -> None:
    program = os.environ["GAUSSNET"] = str(Path(sys.argv[1]).resolve())
    for case in sys.argv[2:] or CASES:
        for n, p in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                times = measure(program, case, n, p, Path(folder))
            print(f"{case:16}{n:4} x {p:2}", *(f"{x:7.2f}" for x in times), flush=True)


if __name__ == "__main__":
    main()
