# SPDX-License-Identifier: MIT
"""The python3 workload: ROUNDS of text, JSON, dictionary and object work."""

import heapq
import json
import re
import sys
from collections import Counter
from typing import Dict, List, Tuple


class Graph:
    def __init__(self, size: int, seed: int) -> None:
        self.edges = {node: [((node * step + seed) % size, step) for step in (1, 3, 7, 31)]
                      for node in range(size)}

    def distances(self, start: int) -> Dict[int, int]:
        found: Dict[int, int] = {}
        queue: List[Tuple[int, int]] = [(0, start)]
        while queue:
            distance, node = heapq.heappop(queue)
            if node not in found:
                found[node] = distance
                for neighbour, length in self.edges[node]:
                    heapq.heappush(queue, (distance + length, neighbour))
        return found


def one_round(seed: int) -> int:
    distances = Graph(1009, seed).distances(0)
    records = [{"name": f"node-{node:05}", "distance": distance, "ratio": distance / (node + 1)}
               for node, distance in distances.items()]
    text = json.dumps(sorted(records, key=lambda record: str(record["name"])))
    words = Counter(word.upper() for word in re.findall(r"[a-z]+|\d{2}", text))
    return len(json.loads(text)) + sum(count for _, count in words.most_common(10))


if __name__ == "__main__":
    print(sum(one_round(seed) for seed in range(1, int(sys.argv[1]) + 1)))
