runtime_includes = include_directories('.', '../include', '../arch' / host_machine.cpu_family())

subdir('unwind')
