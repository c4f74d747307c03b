"""What a power loss, a bad disk or a careless copy does to files."""

import os


def truncated(*paths):
    for path in paths:
        os.truncate(path, path.stat().st_size // 2)


def zeroed(*paths):
    for path in paths:
        contents = path.read_bytes()
        third = len(contents) // 3
        path.write_bytes(contents[:third] + bytes(third) + contents[2 * third :])


def swapped(*paths):
    assert len(paths) > 1
    contents = [path.read_bytes() for path in paths]
    for path, other in zip(paths, contents[1:] + contents[:1], strict=True):
        path.write_bytes(other)


DAMAGES = truncated, zeroed, swapped
