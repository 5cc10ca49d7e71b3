cmake_minimum_required(VERSION 3.16)
project(vision_msgs)

include(../../cmake/messages.cmake)
ament_package()
