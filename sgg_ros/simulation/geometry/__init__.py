"""A world as triangles: its meshes, the rays that hit them, and the images that they make."""
