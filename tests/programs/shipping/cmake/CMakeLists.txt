cmake_minimum_required(VERSION 3.13)
project(user C)

find_package(gmon2 1000 QUIET)
if(gmon2_FOUND)
  message(FATAL_ERROR "gmon2 ${gmon2_VERSION} passed for a later release")
endif()
find_package(gmon2 0.1 REQUIRED)

add_executable(with_pg job.c)
target_link_libraries(with_pg PRIVATE gmon2::pg)

foreach(library gmon2 static)
  add_executable(with_${library} job.c)
  target_compile_options(with_${library} PRIVATE -pg)
  target_link_libraries(with_${library} PRIVATE -pg gmon2::${library})
endforeach()
