"""Counts random walks, hides some counts, and checks what `solve` finds."""

import json
import random
import subprocess


def flowkeep(graph, *words):
    return json.loads(subprocess.run(
        ["flowkeep", *words, "--json", "-"], input=json.dumps(graph),
        text=True, check=True, stdout=subprocess.PIPE).stdout)


proved = agreed = 0
for seed in range(25):
    rng = random.Random(seed)
    size = rng.randint(2, 12)
    edges = [(node, target) for node in range(size - 1) for target in
             [node + 1, *rng.choices(range(size), k=rng.randint(0, 2))]]
    truth = [0] * len(edges)
    for call in range(20):
        node = 0
        while node != size - 1:
            taken = rng.choice([n for n, e in enumerate(edges)
                                if e[0] == node])
            truth[taken] += 1
            node = edges[taken][1]
    graph = {"calls": 20, "nodes": list(range(size)), "edges": [
        {"from": a, "to": b, "count": count if rng.random() < 0.4 else None}
        for (a, b), count in zip(edges, truth)]}
    solved = flowkeep(graph, "solve", "--profi")["edges"]
    for given, found, count in zip(graph["edges"], solved, truth):
        assert found["min"] <= count, seed
        assert found["max"] is None or count <= found["max"], seed
        if found["quality"] == "exact":
            assert found["count"] == count, seed
            agreed += given["count"] is None and found["profi"] == count
            proved += given["count"] is None
    ours, *others = flowkeep(graph, "layout", "--ext-tsp")["layouts"]
    assert sorted(map(int, ours["order"])) == list(range(size)), seed
    assert all(ours["taken_jumps"] <= o["taken_jumps"] for o in others), seed
assert proved >= agreed > 30
