# SPDX-License-Identifier: MIT
# Builds the auditor, alone or as a subdirectory of a Gaudi project.
cmake_minimum_required(VERSION 3.18)

if(NOT COMMAND gaudi_add_module)
  project(AlgprofGaudi VERSION 1.0 LANGUAGES CXX)
  find_package(Gaudi REQUIRED)
endif()

# Once installed, this file is in PREFIX/share/algprof/AlgprofGaudi.
get_filename_component(algprof_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
list(APPEND CMAKE_PREFIX_PATH "${algprof_prefix}")
find_package(PkgConfig REQUIRED)
pkg_check_modules(algprof REQUIRED IMPORTED_TARGET algprof)

gaudi_add_module(
  AlgprofAuditor
  SOURCES AlgprofAuditor.cpp
  LINK Gaudi::GaudiKernel PkgConfig::algprof)
# The dynamic linker's work on a first call would be counted in the user's algorithm.
target_link_options(AlgprofAuditor PRIVATE LINKER:-z,now)
set_property(TARGET AlgprofAuditor APPEND PROPERTY INSTALL_RPATH ${algprof_LIBRARY_DIRS})
gaudi_install(PYTHON)
