// A goroutine that only a SIGURG can stop, and collections that must stop it.
package main

import "C"
import "runtime"

func main() {
	go func() {
		for {
		}
	}()
	for i := 0; i < 5; i++ {
		runtime.GC()
	}
}
