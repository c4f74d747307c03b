"""The built-in simulator: a world file, its meshes, a renderer, a robot and an oracle detector."""
