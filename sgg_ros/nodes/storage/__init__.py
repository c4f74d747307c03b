"""Where fusion_node keeps graphs: the user's folder, and checkpoints for a restart."""
