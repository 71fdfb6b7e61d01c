unwind_sources = files()
