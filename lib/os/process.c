#include "process.h"

pid_t owner_process;
