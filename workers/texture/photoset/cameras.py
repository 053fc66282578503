"""Lenses, poses and the paper's curl, from one least-squares fit to every marker corner.

Lengths are the sheet's nominal mm, with z into the ground. Picture positions are measured from the
middle, in lengths of its longer side, so photos of any size and orientation share a lens.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from workers.texture.frame.layout import MARKER_CENTRES_MM, MARKER_CORNERS_MM, MARKER_MM, Points
from workers.texture.photoset.views import View

FULL_FRAME_DIAGONAL_MM = 43.27
USUAL_FOCAL = 0.8
# What is believed before the photos are seen, as standard deviations.
STATED_FOCAL_SD, UNKNOWN_FOCAL_SD = 0.03, 1.0
DISTORTION_SD = (0.2, 0.3, 0.1)
CENTRE_SD = 0.006
INK_SPREAD_SD_MM = 0.1
STRETCH_SD = 0.002
# Pairs of a standard deviation and the distance over which it varies, both in mm.
CURL_MM = ((2.0, 70.0), (0.15, 22.0))
MISPRINT_MM = ((0.04, 60.0),)
FIRST_CORNER_SD_MM, LEAST_CORNER_SD_MM = 0.05, 0.012
STEP = 1e-6


@dataclass(frozen=True)
class Camera:
    """`misfit_mm` is how far the typical corner lies from where the fit puts it."""

    turn: Points
    place_mm: Points
    lens: Points
    size_px: Points
    misfit_mm: float

    @property
    def lean(self) -> Points:
        """How far the middle of the window seems to move for each mm that it rises."""
        return self.place_mm[:2] / self.place_mm[2]

    def pixels_of(self, points_mm: Points) -> Points:
        seen = _through_lens((points_mm - self.place_mm) @ self.turn.T, self.lens)
        return seen * self.size_px.max() + (self.size_px - 1) / 2


@dataclass(frozen=True)
class Rig:
    """Heights scale with the focal length, so its relative error `scale_sd` is theirs too."""

    cameras: list[Camera]
    scale_sd: float
    curl_mm: float


def fit_cameras(views: Sequence[View]) -> Rig:
    """The second fit weighs each corner by how well the first one explained it and its photo."""
    problem = _Problem(views)
    first, _ = problem.solve(problem.start, 1 / FIRST_CORNER_SD_MM)
    misses_mm = np.linalg.norm(problem.misses_mm(first[None])[0], axis=-1)
    sd_mm = np.maximum(problem.by_view(misses_mm), LEAST_CORNER_SD_MM)[problem.view]
    weights = 1 / np.hypot(sd_mm, misses_mm**2 / (4 * sd_mm))
    return problem.rig(*problem.solve(first, weights[:, None]))


def _through_lens(points: Points, lens: Points) -> Points:
    """`lens` is the log of the focal length, three radial terms and the optical centre."""
    flat = points[..., :2] / points[..., 2:]
    squared = flat[..., :1] ** 2 + flat[..., 1:] ** 2
    bend = squared * (lens[..., 1:2] + squared * (lens[..., 2:3] + squared * lens[..., 3:4]))
    return flat * (1 + bend) * np.exp(lens[..., :1]) + lens[..., 4:]


@cache
def _sheet_modes() -> Points:
    """The ways that paper and print depart from the drawing, each of one standard deviation."""
    x, y = MARKER_CORNERS_MM.reshape(-1, 2).T
    still = np.zeros_like(x)
    modes = [(x * STRETCH_SD, -y * STRETCH_SD, still), (y * STRETCH_SD, x * STRETCH_SD, still)]
    modes += [(still, still, mode) for mode in _smooth_modes(CURL_MM, 40)]
    for mode in _smooth_modes(MISPRINT_MM, 8):
        modes += [(mode, still, still), (still, mode, still)]
    return np.array(modes).transpose(0, 2, 1)


def _smooth_modes(scales_mm: Sequence[tuple[float, float]], count: int) -> Points:
    """The main shapes of a smooth random field, less any plane, which the poses stand for."""
    corners_mm = MARKER_CORNERS_MM.reshape(-1, 2)
    apart_mm = np.linalg.norm(corners_mm[:, None] - corners_mm, axis=-1)
    covariance = sum(sd**2 * np.exp(-0.5 * (apart_mm / reach) ** 2) for sd, reach in scales_mm)
    plane = np.column_stack([corners_mm, np.ones(len(corners_mm))])
    off_plane = np.eye(len(plane)) - plane @ np.linalg.pinv(plane)
    variances, shapes = np.linalg.eigh(off_plane @ covariance @ off_plane)
    return (shapes[:, -count:] * np.sqrt(variances[-count:])).T


class _Problem:
    """Every unknown has a place in one vector. Methods take many such vectors at once."""

    def __init__(self, views: Sequence[View]):
        self.views = views
        self.start, self.sds = np.empty(0), np.empty(0)
        self._shared: dict[Hashable, np.ndarray] = {}
        self.lenses = np.array([self._lens_unknowns(view) for view in views])
        self.poses = np.array([self._unknowns(_first_pose(view), math.inf) for view in views])
        self.spreads = self._unknowns(np.zeros(len(views)), INK_SPREAD_SD_MM)
        self.sheet = self._unknowns(np.zeros(len(_sheet_modes())), 1)
        self.view = np.concatenate([[n] * 4 * len(v.markers.ids) for n, v in enumerate(views)])
        self.corner = np.concatenate([4 * v.markers.ids[:, None] + range(4) for v in views]).ravel()
        self.seen = np.concatenate([_seen(view) for view in views])
        self.mm_per_unit = np.array([v.size_px.max() / v.markers.px_per_mm for v in views])

    def _unknowns(self, start: Points | Sequence[float], sd: float | Sequence[float]) -> np.ndarray:
        self.start = np.append(self.start, start)
        self.sds = np.append(self.sds, np.broadcast_to(sd, len(start)))
        return np.arange(len(self.start) - len(start), len(self.start))

    def _lens_unknowns(self, view: View) -> np.ndarray:
        """A file that was turned has its optical centre elsewhere, but the same lens."""
        shape = round(view.size_px.max() / view.size_px.min(), 1)
        lens = view.facts.camera, view.facts.focal_35mm, shape
        held = lens, _quarter_turns(view), view.size_px.argmax()
        if lens not in self._shared:
            sd = STATED_FOCAL_SD if view.facts.focal_35mm else UNKNOWN_FOCAL_SD
            start = [math.log(_first_focal(view)), 0, 0, 0]
            self._shared[lens] = self._unknowns(start, [sd, *DISTORTION_SD])
        if held not in self._shared:
            self._shared[held] = self._unknowns([0, 0], CENTRE_SD)
        return np.append(self._shared[lens], self._shared[held])

    def misses_mm(self, guesses: Points) -> Points:
        outward = ((MARKER_CORNERS_MM - MARKER_CENTRES_MM[:, None]) * 2 / MARKER_MM).reshape(-1, 2)
        points = np.tensordot(guesses[:, self.sheet], _sheet_modes(), 1)[:, self.corner]
        points[..., :2] += MARKER_CORNERS_MM.reshape(-1, 2)[self.corner]
        points[..., :2] += guesses[:, self.spreads[self.view], None] * outward[self.corner]
        poses = guesses[:, self.poses]
        turns = Rotation.from_rotvec(poses[..., :3].reshape(-1, 3)).as_matrix()
        turns = turns.reshape(*poses.shape[:2], 3, 3)[:, self.view]
        turned = np.einsum("gpij,gpj->gpi", turns, points) + poses[:, self.view, 3:]
        seen = _through_lens(turned, guesses[:, self.lenses][:, self.view])
        return (seen - self.seen) * self.mm_per_unit[self.view, None]

    def solve(self, start: Points, weights: Points | float) -> tuple[Points, Points]:
        """The best guess, and the Jacobian there."""

        def residuals(guesses: Points) -> Points:
            misses = (self.misses_mm(guesses) * weights).reshape(len(guesses), -1)
            return np.hstack([misses, (guesses - self.start) / self.sds])

        def jacobian(guess: Points) -> Points:
            nudged = residuals(guess + STEP * np.eye(len(guess) + 1, len(guess)))
            return (nudged[:-1] - nudged[-1]).T / STEP

        def residual(guess: Points) -> Points:
            return residuals(guess[None])[0]

        found = least_squares(
            residual,
            start,
            jacobian,
            method="lm",
            x_scale="jac",
            ftol=1e-3,
            max_nfev=40,
        )
        return found.x, jacobian(found.x)

    def by_view(self, values: Points) -> Points:
        return np.array([np.median(values[self.view == n]) for n in range(len(self.views))])

    def rig(self, found: Points, jacobian: Points) -> Rig:
        misfits_mm = self.by_view(np.linalg.norm(self.misses_mm(found[None])[0], axis=-1))
        cameras = []
        for number, view in enumerate(self.views):
            pose, lens = found[self.poses[number]], found[self.lenses[number]]
            turn = Rotation.from_rotvec(pose[:3]).as_matrix()
            cameras.append(Camera(turn, -pose[3:] @ turn, lens, view.size_px, misfits_mm[number]))
        focal = np.bincount(self.lenses[:, 0], minlength=len(found)) / len(self.views)
        scale_sd = math.sqrt(abs(focal @ np.linalg.solve(jacobian.T @ jacobian, focal)))
        return Rig(cameras, scale_sd, float(np.ptp(found[self.sheet] @ _sheet_modes()[..., 2])))


def _seen(view: View) -> Points:
    return (view.markers.corners_px.reshape(-1, 2) - (view.size_px - 1) / 2) / view.size_px.max()


def _quarter_turns(view: View) -> int:
    x, y = (view.markers.corners_px[:, 1] - view.markers.corners_px[:, 0]).mean(axis=0)
    return round(math.atan2(y, x) / (math.pi / 2)) % 4


def _first_focal(view: View) -> float:
    if not view.facts.focal_35mm:
        return USUAL_FOCAL
    diagonal = math.hypot(*view.size_px) / view.size_px.max()
    return view.facts.focal_35mm / FULL_FRAME_DIAGONAL_MM * diagonal


def _first_pose(view: View) -> Points:
    flat_mm = np.pad(view.markers.corners_mm.reshape(-1, 2), ((0, 0), (0, 1)))
    _, turn, shift = cv2.solvePnP(flat_mm, _seen(view) / _first_focal(view), np.eye(3), np.zeros(4))
    return np.append(turn, shift)
