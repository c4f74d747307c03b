cmake_minimum_required(VERSION 3.20)
project(sgg_ros)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

set(SGG_ROS_PYTHON "${Python3_EXECUTABLE}" CACHE FILEPATH "The Python that has the libraries and runs the nodes")

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)
# CMake refuses to export NumPy's headers from an environment inside the source folder, and no one needs them.
set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")

# The generated interfaces already are the Python package, so ament_python_install_package would clash.
ament_get_python_install_dir(python_dir)
install(DIRECTORY sgg_ros/ DESTINATION "${python_dir}/${PROJECT_NAME}" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# With --symlink-install, what is installed is a link to these files, so they need the run bit themselves.
set(runnable OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
foreach(node bridge_node camera_node fusion_node planner_node sgg_node sim_node)
  configure_file(scripts/node.in executables/${node} @ONLY FILE_PERMISSIONS ${runnable})
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/executables/${node}" DESTINATION lib/${PROJECT_NAME})
endforeach()
configure_file(scripts/sgg-ros.in executables/sgg-ros @ONLY FILE_PERMISSIONS ${runnable})
install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/executables/sgg-ros" DESTINATION bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
