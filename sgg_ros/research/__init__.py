"""Models that learn from whole scene graphs (docs/graph-models.md). The default robot uses none of them.

Both read a `room_graph`, and learn from `room_data`. `lagraph` names masked nodes, and `lagraph_training`
trains it. `varscene` draws new room graphs, which `graph_kernels` compare and `similar_homes` furnishes.
`evaluation` scores both models beside their baselines. pyproject.toml lists the imports that enter here.
"""
