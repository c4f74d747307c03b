"""From the belief to the decision at hand: where the target may be, and which viewpoint would show it."""

import numpy as np
from scipy import sparse

from sgg_ros.arrays import Floats, Ints, Mask
from sgg_ros.graph.view import View
from sgg_ros.search.belief import ABOVE_SURFACE_M, Belief
from sgg_ros.search.candidates import VIEWPOINTS_APART_M, Candidate
from sgg_ros.search.model import Decision
from sgg_ros.search.places import LAYERS
from sgg_ros.search.viewpoints import Viewpoints
from sgg_ros.search.viewshed import Viewshed
from sgg_ros.sensing.poses import Pose2D
from sgg_ros.sensing.robot_profile import RobotProfile


class Outlook:
    def __init__(self, belief: Belief, viewpoints: Viewpoints, profile: RobotProfile) -> None:
        self._belief, self._viewpoints = belief, viewpoints
        self._viewshed = Viewshed(belief.terrain, viewpoints, profile, belief.kind.sight_m)
        self._chance = belief.kind.detection_chance(np.hypot(self._viewshed.ranges_m, 0.4))
        self._untried = np.ones((len(viewpoints.positions_m), len(viewpoints.yaws_rad)), bool)
        self._reachable = np.ones(len(viewpoints.positions_m), bool)
        self._exposure = np.ones((belief.places.count, LAYERS))
        self._lowest_m: Floats = np.empty(0)

    def decision(self, bias: Floats, pose: Pose2D) -> Decision:
        belief, cells = self._belief, self._viewshed.cells
        self._reachable &= belief.terrain.top_m[cells[0]] < 0.25  # the map does not show table tops
        self._lowest_m = self._viewshed.lowest_visible_m()
        self._lowest_m[:, ~self._reachable] = np.inf
        offsets, positions = np.nonzero(self._lowest_m < 2.0)
        seen, lowest_m = cells[offsets, positions], self._lowest_m[offsets, positions]
        viewpoints = positions * self._untried.shape[1] + self._viewshed.headings[offsets]

        # Cells that no position can see lie outside the walls.
        floor_of_sight_m = np.full(belief.places.count, np.inf, np.float32)
        np.minimum.at(floor_of_sight_m, seen, lowest_m)
        posterior = belief.biased_by(bias * np.isfinite(floor_of_sight_m))
        heights_m = belief.terrain.heights_m + ABOVE_SURFACE_M
        findable = self._exposure * (heights_m >= floor_of_sight_m[:, None])
        places = posterior.places * findable
        mass = places.sum(axis=1)
        prior = posterior.prior * findable
        unsearched = float((prior * belief.missed).sum() / max(prior.sum(), 1e-12))

        useful = self._untried.ravel()[viewpoints] & (mass[seen] > 1e-5 * mass.sum())
        visible = np.einsum(
            "ij,ij->i", places[seen[useful]], heights_m[seen[useful]] >= lowest_m[useful, None]
        )
        chances = self._chance[offsets[useful]] * visible / mass[seen[useful]]
        entries = [(chances, viewpoints[useful], seen[useful])]
        candidates = belief.candidates.open
        for column, candidate in enumerate(candidates, len(mass)):
            shows = self._shows(candidate, seen, lowest_m, positions) & self._untried.ravel()[viewpoints]
            entries.append((self._chance[offsets[shows]], viewpoints[shows], np.full(shows.sum(), column)))
        mass = np.append(mass, [np.exp(min(candidate.log_odds, 3)) for candidate in candidates])
        chances, rows, columns = map(np.concatenate, zip(*entries, strict=True))
        detection = sparse.csr_matrix((chances, (rows, columns)), (self._viewpoints.count, len(mass)))
        can_confirm = any(len(entry[0]) for entry in entries[1:])
        return Decision(
            self._viewpoints,
            pose,
            mass / (mass.sum() + posterior.absent),
            detection,
            posterior,
            unsearched,
            can_confirm,
        )

    def unreachable(self, viewpoint: int) -> None:
        self._reachable[viewpoint // self._untried.shape[1]] = False

    def tried(self, viewpoint: int, view: View | None) -> None:
        """Places that it promised and did not show are probably in a nook that nothing will."""
        position, heading = divmod(viewpoint, self._untried.shape[1])
        self._untried[position, heading] = False
        if view is not None:
            lowest_m = self._lowest_m[:, position]
            promised = (self._viewshed.headings == heading) & np.isfinite(lowest_m)
            cells = self._viewshed.cells[promised, position]
            heights_m = self._belief.terrain.heights_m[cells] + ABOVE_SURFACE_M
            free_m = view.free_behind_m(self._belief.places.points_m(cells, heights_m)).reshape(-1, LAYERS)
            hidden = (free_m < -0.15) & (free_m > -0.6) & (heights_m >= lowest_m[promised, None])
            self._exposure[cells] *= np.where(hidden, 0.6, 1)

    def _shows(self, candidate: Candidate, seen: Ints, lowest_m: Floats, positions: Ints) -> Mask:
        """Which sight lines would give a new look at it."""
        places = self._belief.places
        towards_m = (candidate.best_view.eye_m - candidate.position_m)[:2]
        front_m = candidate.position_m[:2] + 0.15 * towards_m / (np.linalg.norm(towards_m) + 1e-9)
        eyes_m = np.array([look.eye_m[:2] for look in candidate.looks])
        gaps_m = np.linalg.norm(self._viewpoints.positions_m[:, None] - eyes_m, axis=2).min(axis=1)
        in_sight = (seen == places.tree.query(front_m)[1]) & (
            lowest_m < candidate.best_sighting.box_m[1, 2] + 0.05
        )
        return np.asarray(in_sight & (gaps_m > VIEWPOINTS_APART_M)[positions])
