"""Solvers of the search POMDP, a file each."""

import pomdp_py

from sgg_ros.search.pomdp.agent import Searcher
from sgg_ros.search.pomdp.problem import Look


class Solver(pomdp_py.Planner):
    """`route` is what it means to do, starting with the look it last chose.

    One is made for each search, and another, which is given that route, whenever the map has changed.
    """

    route: tuple[Look, ...] = ()
    replans_on_the_way = False

    def plan(self, agent: Searcher) -> Look:
        """The next look, which must be new (`Decision.is_new`)."""
        raise NotImplementedError
