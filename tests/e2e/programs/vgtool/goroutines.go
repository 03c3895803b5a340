// SPDX-License-Identifier: MIT

// Goroutines that outgrow their stacks, wait, are preempted and panic inside a selected function.
package main

import (
	"runtime"
	"sync"
	"time"
)

//go:noinline
func counted(turns int) {
	for ; turns != 0; turns-- {
	}
}

//go:noinline
func uncounted(turns int) {
	for ; turns != 0; turns-- {
	}
}

//go:noinline
func descend(depth int) byte {
	var pad [4096]byte
	pad[depth] = 1
	if depth > 0 {
		return descend(depth-1) + pad[depth/2]
	}
	counted(1000000)
	return pad[0]
}

//go:noinline
func recovers() {
	defer func() { _ = recover() }()
	descend(-1)
}

//go:noinline
func selected() {
	descend(64)
	runtime.GC() // shrinks the stack again
	time.Sleep(time.Millisecond)
	recovers()
	runtime.Gosched()
	counted(1000000)
}

func main() {
	var group sync.WaitGroup
	for i := 0; i < 8; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			uncounted(1000000)
			selected()
			uncounted(1000000)
		}()
	}
	group.Wait()
}
