"""Serves the functions of a user's Python script over the worker protocol."""

import array
import json
import math
import os
import random
import runpy
import sys
import traceback
from typing import Any, BinaryIO


def read_group(source: BinaryIO, n: int, p: int) -> Any:
    """A NumPy array if the script has imported NumPy, and else a list of rows."""
    data = source.read(8 * n * p)
    if numpy := sys.modules.get("numpy"):
        return numpy.frombuffer(data, "<f8").reshape(p, n).T.copy()
    values = array.array("d", data)
    return [values[i::n].tolist() for i in range(n)]


def plain(value: Any) -> Any:
    """NumPy's arrays and scalars as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def number(value: Any) -> Any:
    """A value as JSON has it: null where it is not finite."""
    value = plain(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def columns(matrices: Any) -> list[list[Any]]:
    """One matrix or a list of them, each written out column by column."""
    matrices = [plain(matrix) for matrix in plain(matrices)]
    if not hasattr(matrices[0][0], "__len__"):
        matrices = [matrices]
    return [
        [x + 0 if math.isfinite(x) else None for column in zip(*matrix) for x in column]
        for matrix in matrices
    ]


def encode(result: Any) -> dict[str, Any]:
    """A function's result as a reply."""
    if not isinstance(result, dict):
        raise TypeError(f"the function must return a dict, not {type(result).__name__}")
    reply: dict[str, Any] = {}
    for name, value in result.items():
        if value is None:
            continue
        if name in ("edges", "probabilities", "groups"):
            reply[name] = columns(value)
        elif name == "numbers":
            reply[name] = {key: number(float(x)) for key, x in value.items()}
        else:
            reply[name] = number(value)
    return reply


def answer(script: dict[str, Any], request: dict[str, Any], groups: list[Any]) -> Any:
    """Calls the function that the request names, with the generators seeded."""
    if request["function"] not in script:
        raise NameError(f"the script defines no function {request['function']}")
    function = script[request["function"]]
    random.seed(request["seed"])
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(request["seed"])
    settings = {"seed": request["seed"], "paired": request["paired"]} | request["settings"]
    if request["task"] == "fit":
        return function(groups, settings)
    return function(request["p"], request["n"], settings)


def serve(path: str) -> None:
    """Answers requests until the input ends. Whatever the script prints goes to standard error."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.path.insert(0, os.path.dirname(path))
    script = runpy.run_path(path)
    while line := source.readline():
        request = json.loads(line)
        sizes = request["n"] if request["task"] == "fit" else []
        groups = [read_group(source, n, request["p"]) for n in sizes]
        envelope = {"id": request["id"]}
        try:
            reply = json.dumps(encode(answer(script, request, groups)) | envelope)
        except Exception as error:  # noqa: BLE001 (any error is the replicate's reason)
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f" (line {frame.lineno})" for frame in frames if frame.filename == path]
            reason = f"{type(error).__name__}: {error}{''.join(lines[-1:])}"
            reply = json.dumps({"error": reason} | envelope)
        print(reply, file=sink, flush=True)


serve(os.environ["GAUSSNET_SCRIPT"])
