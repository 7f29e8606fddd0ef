cmake_minimum_required(VERSION 3.22)
project(Aquifer LANGUAGES CXX)

find_package(Kiln REQUIRED)
add_executable(aquifer aquifer.cpp)
target_link_libraries(aquifer PRIVATE Kiln::driver)
