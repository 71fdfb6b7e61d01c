arch_sources = files('hooks.S', 'prologue.c', '../generic/conventions.c')
arch_walk_sources = files('follow.c')

arch_flags = ['-mbranch-protection=standard', '-mno-outline-atomics']

# gcc must not look into arch_syscall for the registers that it keeps.
arch_flags += cc.get_supported_arguments('-fno-ipa-ra')
