cmake_minimum_required(VERSION 3.20)
project(smooth CXX)

find_package(Freshet REQUIRED)

add_executable(smooth main.cpp)
freshet_add_sources(smooth FILES smooth.br TARGETS cpu opencl)
