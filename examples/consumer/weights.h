#pragma once

#define SIDE 0.25f
