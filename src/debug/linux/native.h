#pragma once

#include "debug/linux/guard.h"
#include "debug/linux/reported_mark.h"
#include "debug/linux/walker.h"
#include "debug/posix/interruptions.h"
