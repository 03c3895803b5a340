# SPDX-License-Identifier: MIT
# The least that a user's CMake project has.
cmake_minimum_required(VERSION 3.18)
project(User LANGUAGES C)

find_package(algprof ${WANTED} REQUIRED)
add_executable(job ../minimal.c)
target_link_libraries(job PRIVATE algprof::algprof)
