"""Solvers of the search POMDP, a file each."""

import pomdp_py

from sgg_ros.search.pomdp.agent import SearchAgent
from sgg_ros.search.viewpoints.lattice import Look


class Solver(pomdp_py.Planner):
    """Chooses the next look of a decision. Subclass it, and define `plan`.

    `route` is what it means to do, starting with the look that it last chose. One solver is made for each
    search, and another, which is given that route, whenever the map has changed.
    """

    route: tuple[Look, ...] = ()
    replans_on_the_way = False

    def plan(self, agent: SearchAgent) -> Look:
        """The next look, which must be new (`Decision.is_new`)."""
        raise NotImplementedError
