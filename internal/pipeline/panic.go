package pipeline

import (
	"fmt"
	"os"
	"runtime/debug"
)

// panicStatus is the status with which Go itself ends a program that panics.
const panicStatus = 2

// unlockOrExit is deferred by whatever calls the detector. A panic leaves its state half changed,
// and the broker and net/http would recover and carry on. So the process ends with the lock
// still held: nothing more is collected, and the next start resumes from the last commit.
func (p *Pipeline) unlockOrExit() {
	if cause := recover(); cause != nil {
		fmt.Fprintf(os.Stderr, "panic: %v\n\n%s", cause, debug.Stack())
		os.Exit(panicStatus)
	}
	p.mutex.Unlock()
}
