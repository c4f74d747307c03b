"""What every node runs on: its process, lifecycle, parameters, endpoints and waits."""
