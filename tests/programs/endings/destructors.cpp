// Calls made after main has returned, from every kind of C++ destructor.
#include "load.h"

extern "C" {
EMPTY_FUNCTION(from_global)
EMPTY_FUNCTION(from_local_static)
EMPTY_FUNCTION(from_thread_local)
}

template <void (*function)()> struct CallsWhenDestroyed {
    ~CallsWhenDestroyed()
    {
        call_times(function, 10);
    }
};

static CallsWhenDestroyed<from_global> global;

int main()
{
    static CallsWhenDestroyed<from_local_static> local_static;
    thread_local CallsWhenDestroyed<from_thread_local> per_thread;
}
