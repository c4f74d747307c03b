"""Subscriptions to camera drivers, and the publishing and relaying of frames."""
