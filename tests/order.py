"""Runs the longest files first, so that no process is left alone with one at the end."""

LONGEST = (
    "tests/browser/",
    "tests/classroom/",
    "tests/training/autofit/",
    "tests/runtime/",
    "tests/test_",
    "tests/results/",
    "tests/lessons/",
    "tests/api/",
)


def pytest_collection_modifyitems(items):
    def place(item):
        starts = (at for at, start in enumerate(LONGEST) if item.nodeid.startswith(start))
        return next(starts, len(LONGEST))

    items.sort(key=place)
