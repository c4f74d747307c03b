"""A user's prior and solver, for the tests that name them."""

from sgg_ros.search.priors import Prior
from sgg_ros.search.solvers.route import RouteSolver


class East(Prior):
    def weights(self):
        return self.at_their_heights(0.001 + (self.places.centres_m[:, 0] > 8))

    def reason(self, cell, layer):
        return "things drift east"


class Counting(RouteSolver):
    plans = 0

    def plan(self, agent):
        Counting.plans += 1
        return super().plan(agent)
