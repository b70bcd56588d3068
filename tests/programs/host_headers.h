// What every program's host code includes. check.sh reads it precompiled.
#include <freshet/brook.h>
#include <freshet/launch.h>
