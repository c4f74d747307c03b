"""Re-identification: whether a new track is an object that has left another place."""

from collections.abc import Iterable

from sgg_ros.fusion.objects.track import Track

_SAME_LIKENESS = 0.86  # of two tracks of one thing; higher than for a photo and a sighting


def match_departed(track: Track, departed: Iterable[Track]) -> Track | None:
    """The departed track that this one is: by embedding if both have one, else by label and colour."""
    gone = [each for each in departed if each.existence.has_left]
    unknown = (each for each in gone if each.appearance.mean is None or track.appearance.mean is None)
    return _most_similar(track, gone) or next(
        (each for each in unknown if (each.label, each.labels.color) == (track.label, track.labels.color)),
        None,
    )


def match_newer(track: Track, present: Iterable[Track]) -> Track | None:
    """The track that a departed one has become. It must have started after the last sighting of that one."""
    if track.appearance.mean is None:
        return None
    newer = (each for each in present if each.first_keyframe > track.last_keyframe)
    return _most_similar(track, (each for each in newer if not each.existence.has_left))


def _most_similar(track: Track, others: Iterable[Track]) -> Track | None:
    best = max(others, key=lambda other: track.appearance.likeness(other.appearance.mean), default=None)
    return best if best and track.appearance.likeness(best.appearance.mean) >= _SAME_LIKENESS else None
