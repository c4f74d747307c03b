"""Local and global scene graphs, their words, queries and file."""
