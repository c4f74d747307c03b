from sgg_ros.evaluation.bench.ros import services


def test_each_service_is_timed_through_the_running_nodes():
    rows = list(services(None, sizes=[8], rounds=1))
    names = "load", "search", "query", "save", "reset"
    assert [row.case for row in rows] == [f"sgg/{name}, 8 objects" for name in names]
    assert all(row.ours.median_ms > 0 and row.ours.peak_mb > 0 for row in rows)
