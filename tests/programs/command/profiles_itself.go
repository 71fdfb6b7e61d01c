package main

import (
	"os"
	"runtime/pprof"
	"syscall"
)

var sink uint64

func cpuMilliseconds() int64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return (usage.Utime.Nano() + usage.Stime.Nano()) / 1e6
}

func inlined(i uint64) {
	sink = sink*31 + i
}

//go:noinline
func spin(milliseconds int64) {
	for end := cpuMilliseconds() + milliseconds; cpuMilliseconds() < end; {
		for i := uint64(0); i < 1e6; i++ {
			inlined(i)
		}
	}
}

func main() {
	file, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(file)
	spin(300)
	pprof.StopCPUProfile()
}
