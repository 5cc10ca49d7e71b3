"""`pip install` gives the library and the command line, without ROS. CMakeLists.txt adds ROS."""

from setuptools import setup

setup()
