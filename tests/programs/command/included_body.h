for (CPU_MS(40))
    for (int i = 0; i < 100000; i++)
        __asm__ volatile("");
