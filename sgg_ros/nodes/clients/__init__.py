"""The short-lived nodes through which `sgg-ros` commands reach a running robot."""
