# SPDX-License-Identifier: MIT
# A user's project: some algorithms, and the installed auditor as a subdirectory.
cmake_minimum_required(VERSION 3.18)
project(AlgprofTest VERSION 1.0 LANGUAGES CXX)
find_package(Gaudi REQUIRED)

add_subdirectory("${AUDITOR_DIR}" auditor)
gaudi_add_module(
  TestAlgorithms
  SOURCES algorithms.cpp
  LINK Gaudi::GaudiKernel)
target_link_options(TestAlgorithms PRIVATE LINKER:-z,now)
