cmake_minimum_required(VERSION 3.16)
project(pear_blossom_perception)

include(cmake/messages.cmake)

# The message generator has installed a Python package of this name, so the modules go beside it.
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_NAME}/*.py)
list(FILTER modules EXCLUDE REGEX "__init__")
set(python_package "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}")
install(FILES ${modules} DESTINATION "${python_package}")
foreach(part calibration canopy cli datasets detection evaluation networks nodes replay
        simulation thinning training weights)
  install(DIRECTORY ${PROJECT_NAME}/${part} DESTINATION "${python_package}" PATTERN "*.pyc" EXCLUDE)
endforeach()
# In the source, bags/definitions holds links, which would dangle.
file(GLOB bags CONFIGURE_DEPENDS ${PROJECT_NAME}/bags/*.py)
install(FILES ${bags} DESTINATION "${python_package}/bags")
install(DIRECTORY msg/ DESTINATION "${python_package}/bags/definitions/${PROJECT_NAME}")
install(DIRECTORY tools/vision_msgs/msg/ DESTINATION "${python_package}/bags/definitions/vision_msgs")

install(
  PROGRAMS scripts/detector scripts/spindle_controller scripts/spindle_drive scripts/demo_vehicle
           scripts/bag_player
  DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/pear-blossom DESTINATION bin)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  # It runs what was installed, in a ROS domain of its own. `make test` has the other tests.
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(installed test/installed/test_installed.py TIMEOUT 600
                        WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                        ENV "PYTEST_ADDOPTS=--noconftest --import-mode=importlib"
                            PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
endif()

ament_package()
