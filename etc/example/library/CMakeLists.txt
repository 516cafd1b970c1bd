cmake_minimum_required(VERSION 3.22)
project(advise LANGUAGES CXX)

find_package(sadvise REQUIRED)
add_executable(advise advise.cpp)
target_link_libraries(advise PRIVATE sadvise::sadvise)
