cmake_minimum_required(VERSION 3.22)
project(Bratu LANGUAGES CXX)

find_package(Kiln REQUIRED)
add_executable(bratu bratu.cpp)
target_link_libraries(bratu PRIVATE Kiln::kiln)
