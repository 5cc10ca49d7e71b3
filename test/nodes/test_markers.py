import numpy as np
from visualization_msgs.msg import Marker, MarkerArray


def test_the_markers_show_the_row_and_the_spindle_and_old_ones_are_deleted(robot, vehicle):
    arrays = robot.listen(MarkerArray, "markers")

    def shown():
        """What rviz would hold."""
        markers = {(m.ns, m.id): m for array in list(arrays) for m in array.markers}
        return [marker for marker in markers.values() if marker.action != Marker.DELETE]

    vehicle.start_thinning()
    robot.until(lambda: any(marker.text.startswith("THINNING") for marker in shown()))
    markers = shown()
    kinds = {"flowers", "row_load", "branches", "branch_counts", "planned_rpm", "spindle"}
    assert {marker.ns for marker in markers} == kinds
    assert {marker.header.frame_id for marker in markers} == {"odom"}
    flowers = np.array([(p.x, p.y, p.z) for m in markers if m.ns == "flowers" for p in m.points])
    np.testing.assert_allclose(np.median(flowers, 0)[1:], [1.2, 1.25], atol=0.25)
    assert sum(marker.ns == "branches" for marker in markers) < 30

    vehicle.odom_error_m = 500.0
    robot.until(lambda: min((m.points[0].x for m in shown() if m.ns == "flowers"), default=0) > 400)
