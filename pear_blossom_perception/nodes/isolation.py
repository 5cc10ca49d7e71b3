"""Keeps a demo or a test away from every real spindle."""

import os


def isolated_environment() -> dict[str, str]:
    """Variables that confine ROS discovery to this machine, in a domain other than the robot's."""
    robots = int(os.environ.get("ROS_DOMAIN_ID") or 0)
    domains = [domain for domain in range(40, 100) if domain != robots]
    localhost = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    if os.environ.get("ROS_DISTRO") == "humble":
        localhost = {"ROS_LOCALHOST_ONLY": "1"}
    return {
        **localhost,
        "ROS_DOMAIN_ID": str(domains[os.getpid() % len(domains)]),
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    }
