"""What RViz shows of the graph and of a search."""
