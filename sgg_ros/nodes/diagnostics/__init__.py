"""What a node reports on /diagnostics: its rates, its waits and its peers' clocks."""
