"""The built-in simulator: a `world` becomes `geometry`, in which the `simulator` drives a robot."""
