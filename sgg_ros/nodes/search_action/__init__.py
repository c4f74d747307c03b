"""The action `sgg/search`: its server, and what a search needs of the other nodes."""
