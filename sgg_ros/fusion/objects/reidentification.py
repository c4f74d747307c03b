"""Whether a thing seen now is one that was seen elsewhere, or here, before."""

from collections.abc import Iterable

from sgg_ros.fusion.objects.track import Track

_SAME = 0.86  # likeness of two tracks, which is higher than that of a photo and one sighting


def earlier_self(track: Track, departed: Iterable[Track]) -> Track | None:
    """The likest, if both have embeddings. Otherwise the first with its label and colour."""
    gone = [each for each in departed if each.existence.has_left]
    unknown = (each for each in gone if each.appearance.mean is None or track.appearance.mean is None)
    return _likest(track, gone) or next(
        (each for each in unknown if (each.label, each.labels.color) == (track.label, track.labels.color)),
        None,
    )


def later_self(track: Track, present: Iterable[Track]) -> Track | None:
    """For one whose new place was seen before its old one. A twin that was about at the time is not it."""
    if track.appearance.mean is None:
        return None
    newer = (each for each in present if each.first_keyframe > track.last_keyframe)
    return _likest(track, (each for each in newer if not each.existence.has_left))


def _likest(track: Track, others: Iterable[Track]) -> Track | None:
    likest = max(others, key=lambda other: track.appearance.likeness(other.appearance.mean), default=None)
    return likest if likest and track.appearance.likeness(likest.appearance.mean) >= _SAME else None
