"""graph.c in Python: builds y = relu(x W^T + b) for any number of rows up to 64, and runs it on two."""

import numpy as np
import weft

graph = weft.Graph()
rows = graph.symbol("rows", 1, 64)
x = graph.input("x", "f32", [rows, 3])
w = graph.weight("w", "f32", [2, 3])
b = graph.weight("b", "f32", [2])
graph.output("y", weft.relu(weft.linear(x, w) + b))

weights = {"w": np.array([[1, 2, 3], [-1, 0, 1]], np.float32), "b": np.array([0.5, -1], np.float32)}
session = weft.Session(graph, weights)
print(session.run({"x": np.array([[1, 2, 3], [3, 2, 1]], np.float32)})["y"])
