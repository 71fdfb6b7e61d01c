project('user', 'c')

# For the whole build, so that the subproject gets it too.
add_global_arguments('-pg', language: 'c')
add_global_link_arguments('-pg', language: 'c')

executable('shared', 'job.c', dependencies: dependency('gmon2'))
executable('static', 'job.c', dependencies: dependency('gmon2', static: true), link_args: '-static')
